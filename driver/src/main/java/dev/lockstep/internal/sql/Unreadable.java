package dev.lockstep.internal.sql;

/** Ends the reading of SQL that is malformed, ambiguous or too large. It never quotes the SQL. */
final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1;

  Unreadable(String reason) {
    super(reason, null, false, false);
  }

  static void when(boolean condition, String reason) {
    if (condition) {
      throw new Unreadable(reason);
    }
  }
}
