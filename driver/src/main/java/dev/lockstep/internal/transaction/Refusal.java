package dev.lockstep.internal.transaction;

/** Why a deadlock was not healed. */
public enum Refusal {
  SWITCHED_OFF("retry is switched off for it or for a table that it wrote"),
  NOT_UNDERSTOOD("it ran SQL that Lockstep does not understand"),
  DDL("it ran DDL"),
  PROCEDURE("it called a procedure or an unknown function"),
  TEXT_CONTROL("it sent transaction control as SQL text"),
  SESSION_STATE("it read or changed session state"),
  SEQUENCE_ORDER("it drew from a sequence after a write that may use one, so currval could change"),
  EXPLICIT_LOCK(
      "it had locked a row explicitly or by setting only a time, which may guard work outside the transaction"),
  TEMPORARY_TABLE("it used a temporary table"),
  NOT_TRANSACTIONAL("it, or a trigger, may have had an effect that a rollback does not undo"),
  UNKNOWN_TABLE("Lockstep could not read the catalog entry of a table that it wrote"),
  GENERATED_KEY("the application had read a generated key that a second run could not be given"),
  KEY_OVERTAKEN(
      "it set a row and inserted a record of that, and another has since recorded a change of that row under a higher key"),
  EARLIER_FAILURE("an earlier statement in it had failed"),
  UNCOPYABLE_VALUE("it bound a value that cannot be copied"),
  INCOMPARABLE_VALUE("it read a value that cannot be compared"),
  UPDATABLE_RESULT("it opened an updatable result set"),
  OPEN_CURSOR("it had a server cursor open"),
  OPAQUE_STATEMENT("it used a callable or unwrapped statement, or one made in another schema"),
  UNWRAPPED("the application holds an object of the vendor's driver, from unwrap"),
  LIVE_SAVEPOINT("it had a live savepoint, so the application may mean to keep its earlier work"),
  OTHER_THREAD("another thread was using one of its results"),
  UNSEEN_START("Lockstep did not see it start"),
  TOO_LARGE("its journal outgrew lockstep.retry-memory or Lockstep's share of the heap"),
  NOT_RECORDED("it read thousands of rows, and its code had only ever read before"),
  PARTLY_COMMITTED("in autocommit, earlier statements of the call may have committed"),
  RESULT_DIFFERED("run again, it differed from the first time"),
  ROW_NOT_FOUND("run again, a counter that it had read had moved, and a statement missed a row"),
  RELIED_ON_COUNTER(
      "it was replayed with a counter moved, and then went on to rely on the old value or the old snapshot"),
  USUALLY_REFUSED("the replays of this code's serialization failures usually differ"),
  REPLAY_FAILED("run again, one of its statements failed"),
  ATTEMPTS_EXHAUSTED("it lost again on each of lockstep.retry-attempts"),
  INTERRUPTED("the call was interrupted, cancelled, closed or timed out");

  private final String reason;

  Refusal(String reason) {
    this.reason = reason;
  }

  /** Completes "Lockstep did not replay the transaction: ". */
  public String reason() {
    return reason;
  }
}
