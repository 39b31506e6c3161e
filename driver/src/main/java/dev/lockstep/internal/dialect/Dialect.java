package dev.lockstep.internal.dialect;

import dev.lockstep.internal.contention.DeadlockLog;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's database and driver. A dialect leaves no savepoints, and its callers shield the
 * transaction from queries that fail.
 */
public interface Dialect {
  /** The most values that {@link #rank} takes. */
  int MAX_RANKED = 20_000;

  /**
   * Identifies the server and the database that the connection opened, the same for every pool that
   * reaches it by the same address. It holds no password, and is never logged.
   */
  String server();

  boolean has(Trait trait);

  /** The most entries that the driver merges into one INSERT; see {@link Trait#MERGES_UPSERTS}. */
  default int mergedRows(int parametersPerEntry) {
    return 1;
  }

  /** Classifies an exception, through its causes and next exceptions. */
  Failure classify(SQLException exception);

  /** How to read this text. Asks the server only if the text makes its modes matter. */
  Syntax syntax(String sql) throws SQLException;

  /** Forgets what was learned of the session, after a statement that may have changed it. */
  void sessionChanged();

  /**
   * Whether the server has no transaction open and agrees with JDBC on autocommit, for a connection
   * that ran SQL which may have changed either. Disturbs nothing.
   *
   * @param presumed whether JDBC's view is that no transaction is open
   */
  boolean isIdle(boolean autoCommit, boolean presumed) throws SQLException;

  /** Whether the statement's open result is still being fetched from the server. */
  boolean streams(Statement statement) throws SQLException;

  /** Whether a plain read now would neither lock rows nor start a snapshot too early. */
  boolean readsFreely(boolean hasSnapshot) throws SQLException;

  /** Whether any query, a locking one too, fixes the transaction's snapshot before it waits. */
  boolean queriesTakeSnapshot() throws SQLException;

  /**
   * Whether the server says that the rollback which has just happened kept no write. It is asked
   * where the catalog answers {@link Undo#HIDDEN}.
   *
   * @param byDeadlock whether a deadlock caused it, and not a statement of Lockstep's
   */
  default boolean undidAll(boolean byDeadlock) throws SQLException {
    return true;
  }

  /** Makes the reader of this connection's deadlocks. */
  default DeadlockLog deadlockLog() {
    return DeadlockLog.NONE;
  }

  CatalogSource catalog();

  /** The server's advisory locks; null if it has none. */
  @Nullable AdvisoryLocks advisoryLocks();

  LockQueries lockQueries();

  /**
   * Ranks values as the server compares them: equal values get equal ranks.
   *
   * @param values each appends one expression, built from a column's rank SQL, to the query
   */
  int[] rank(List<Consumer<Query>> values) throws SQLException;
}
