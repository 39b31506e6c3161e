package dev.lockstep.internal.transaction;

/** What is done ahead of a transaction's locks to keep it from a deadlock. */
public enum Cure {
  /** The setting: lock the rows that it has loaded, in key order. */
  LOCK_LOADED,
  /** Wait for others that will lock the same keys. */
  TURN,
  /** Wait for all others on the same tables. */
  GATE
}
