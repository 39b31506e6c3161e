package dev.lockstep.catalog;

/** How completely a rollback undoes a write to a table. */
public enum Undo {
  /** The write touches this table alone, or others through foreign keys, and is undone. */
  PLAIN,
  /** The write may fire triggers or go through a view, and everything in reach is undone. */
  INDIRECT,
  /** The table, or one that a trigger or a view may reach, keeps what was written. */
  INCOMPLETE
}
