package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.traffic.Transactions;
import java.sql.SQLException;
import java.util.BitSet;
import javax.sql.DataSource;

/** A kind of transaction, with a check of the rows that it leaves. */
interface Work {
  /** Puts the table back as it was before any transaction. */
  void reset(Database db) throws SQLException;

  Transactions open(DataSource pool, boolean sortByHand) throws Exception;

  /** Throws unless the rows are those that exactly these transactions leave. */
  void check(Database db, BitSet committed) throws SQLException;

  /** Whether a transaction may fail so. Any other failure ends the benchmark. */
  default boolean isExpected(Exception failure) {
    return Deadlocks.isDeadlock(failure);
  }
}
