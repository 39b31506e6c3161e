package dev.lockstep.internal.dialect;

/** What an exception means. Where its chain says several things, the first listed here counts. */
public enum Failure {
  CONNECTION_LOST,
  DEADLOCK,
  /** The server gave up the transaction for another reason, such as a serialization failure. */
  CONFLICT,
  /** A cancel or the query timeout, the server's or Lockstep's own (SQLState 57014). */
  CANCELLED,
  /** A lock wait timeout, or a NOWAIT that found the row locked. */
  LOCK_TIMEOUT,
  /** The statement's own fault: a constraint, a bad value, a missing privilege. */
  ORDINARY
}
