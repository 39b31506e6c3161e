package dev.lockstep.internal.diagnosis;

/** Why two transactions came to wait for each other. */
public enum Cause {
  ROW_ORDER(
      "row order",
      "The transactions locked rows of one table in different orders.",
      "Lock the rows in key order, or write them all in one batch."),
  TABLE_ORDER(
      "table order",
      "The transactions locked their tables in different orders.",
      "Lock the tables in the same order everywhere."),
  GAP_LOCK(
      "gap lock",
      "An insert had to wait for a gap that was locked by a search for a missing row or a range.",
      "Use READ COMMITTED, or an upsert in place of a locking search followed by an insert."),
  SECONDARY_INDEX(
      "secondary index",
      "The transactions reached the same rows through different indexes.",
      "Find the primary keys first, and write by them in order."),
  UNIQUE_KEY(
      "unique key",
      "A check for duplicates had to wait for another transaction's write of the same key.",
      "Insert in the order of the unique key, and keep one key from being written twice at once."),
  FOREIGN_KEY(
      "foreign key",
      "Writing a child row takes a shared lock on its parent's row.",
      "Lock the parent's row with SELECT ... FOR UPDATE before writing its children."),
  UNKNOWN(
      "unknown",
      "What Lockstep saw does not single one out.",
      "Take locks in the same order everywhere, and with FOR UPDATE where a write follows.");

  public final String title;
  public final String explanation;
  public final String advice;

  Cause(String title, String explanation, String advice) {
    this.title = title;
    this.explanation = explanation;
    this.advice = advice;
  }
}
