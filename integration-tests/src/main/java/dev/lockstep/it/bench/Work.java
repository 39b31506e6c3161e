package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;

/** A kind of transaction, with a check of the rows that it leaves. */
interface Work {
  /** Puts the table back as it was before any transaction. */
  void reset(Database db) throws SQLException;

  /** Runs the statements of the transaction with this number; the caller commits. */
  void run(Connection connection, int number, boolean sortByHand) throws SQLException;

  /** Throws unless the rows are those that exactly these transactions leave. */
  void check(Database db, BitSet committed) throws SQLException;
}
