package dev.lockstep.internal.report;

import java.util.List;

/** The server's own account of a deadlock. */
interface Account {
  /** The sessions in the cycle, other than the victim's. */
  List<Long> others();

  /** The tables on which it shows a wait, in lower case. */
  List<String> tables();

  /** The longest that it shows a transaction to have been open. */
  long seconds();

  /** Whether every wait was for a row, and none for a table or a named lock. */
  boolean onlyRows();

  Cause cause(Evidence evidence);

  List<String> describe(boolean showValues);
}
