package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Database;
import java.sql.SQLException;
import java.util.Collection;
import javax.sql.DataSource;

/** An application with its tables, which both a test and the benchmark can run. */
public interface Scenario {
  String title();

  default int threads() {
    return Load.THREADS;
  }

  /** Makes them anew. */
  void createTables(Database db) throws SQLException;

  /** The pool must have two connections for each thread. */
  Transactions open(DataSource pool) throws Exception;

  /** Throws unless the rows are those that exactly these transactions leave. */
  void check(Database db, Collection<Integer> committed) throws SQLException;
}
