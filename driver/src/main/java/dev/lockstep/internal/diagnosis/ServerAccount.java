package dev.lockstep.internal.diagnosis;

import java.util.List;

/** What the server says of one deadlock, or why it says nothing. Immutable. */
public final class ServerAccount {
  /** For a server that keeps no account. */
  public static final ServerAccount NONE = missing();

  /** The account for a report; or, if there is none, the reason, where one is known. */
  public final List<String> lines;

  /** Whether every wait was for a row, and none for a table or a named lock. */
  public final boolean onlyRows;

  /** The tables on which it shows a wait, in lower case. */
  public final List<String> tables;

  /** The sessions in the cycle, other than the victim's. */
  public final List<Long> others;

  /** The longest that it shows a transaction to have been open. */
  public final long seconds;

  public ServerAccount(
      List<String> lines, boolean onlyRows, List<String> tables, List<Long> others, long seconds) {
    this.lines = List.copyOf(lines);
    this.onlyRows = onlyRows;
    this.tables = List.copyOf(tables);
    this.others = List.copyOf(others);
    this.seconds = seconds;
  }

  public static ServerAccount missing(String... reason) {
    return new ServerAccount(List.of(reason), false, List.of(), List.of(), 0);
  }

  public boolean isPresent() {
    return !others.isEmpty();
  }
}
