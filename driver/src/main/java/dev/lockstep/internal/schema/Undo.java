package dev.lockstep.internal.schema;

/** How completely a rollback undoes a write to a table, from best to worst. */
public enum Undo {
  /** The write touches this table alone, or others through foreign keys, and is undone. */
  PLAIN,
  /** The write may fire triggers or go through a view, and everything in reach is undone. */
  INDIRECT,
  /** The user is not shown all that it may reach. The server says at a rollback what it kept. */
  HIDDEN,
  /** The table keeps what was written, or a trigger or a view may have an effect that stays. */
  INCOMPLETE;

  public Undo worst(Undo other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
