package dev.lockstep.internal.dialect;

/** What the server undoes when a statement fails. */
public enum Undone {
  STATEMENT,
  /** All since the last savepoint, and the transaction is aborted until a rollback. */
  SINCE_SAVEPOINT,
  TRANSACTION
}
