package dev.lockstep.internal.schema;

/** How the transaction's snapshot bears on a catalog query that is read in it. */
public enum Snapshot {
  /** There is none, nor anything else that a rollback would take from the application. */
  UNUSED,
  /** There is one, and the transaction's first statement named the table. */
  WITH_TABLE,
  /** There is one that may be older than the table's last DDL, or a query would start it early. */
  UNSAFE
}
