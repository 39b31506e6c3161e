package dev.lockstep.internal.dialect;

import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.sql.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's database and driver. The defaults are the standard's behaviour, so a database
 * overrides only where it differs. Callers guard the transaction from queries that fail.
 */
public abstract class Dialect {
  /** The most values that {@link #rank} takes. */
  public static final int MAX_RANKED = 20_000;

  private static final LockQueries STANDARD_LOCKS = new LockQueries() {};

  protected final QueryRunner sql;
  private final String server;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private long rollbacks;

  /** Takes the traits that hold whatever the driver's settings. */
  protected Dialect(QueryRunner sql, String server, Trait... traits) {
    this.sql = sql;
    this.server = server;
    Collections.addAll(this.traits, traits);
  }

  /**
   * Identifies the server and the database that the connection opened, the same for every pool that
   * reaches it by the same address. It holds no password, and is never logged.
   */
  public final String server() {
    return server;
  }

  /** Says why Lockstep must leave this connection alone, as it is set up; null if it need not. */
  public @Nullable String misfit() throws SQLException {
    return null;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether the session's modes may change how this text is read. */
  public boolean modesMatter(String text) {
    return false;
  }

  /** How to read this text. Asks the server only if its modes matter. */
  public abstract Syntax syntax(String text) throws SQLException;

  public abstract CatalogSource catalog();

  /**
   * Classifies an exception, through its causes and next exceptions. Call it before sending
   * anything else: the first time, it may ask the server what an ambiguous code meant.
   */
  public abstract Failure classify(SQLException exception);

  /** Whether it is a deadlock or a serialization failure, after which a second run may succeed. */
  public final boolean asksForRetry(SQLException exception) {
    Failure failure = classify(exception);
    return failure == Failure.DEADLOCK
        || (failure == Failure.CONFLICT
            && ExceptionChain.anyMatch(exception, this::isSerializationFailure));
  }

  /** Judges one link of an exception's chain. */
  protected boolean isSerializationFailure(SQLException link) {
    return false;
  }

  /** Notes that a call which locks these tables starts, for classifying its failure. */
  public void callStarts(List<TableName> locked) {}

  /**
   * Notes that the transaction proved lost after a failure that seemed ordinary. Returns whether
   * that shows the failure to be a deadlock, as which it is then classified.
   */
  public boolean confirmsDeadlock(SQLException failure) {
    return false;
  }

  public final Undone undoneBy(Failure failure) {
    if (has(Trait.FAILURE_ABORTS)) {
      return Undone.SINCE_SAVEPOINT;
    }
    boolean lost = failure == Failure.DEADLOCK || failure == Failure.CONFLICT;
    return lost && !has(Trait.DEADLOCK_UNDOES_STATEMENT) ? Undone.TRANSACTION : Undone.STATEMENT;
  }

  /** Whether the exception says only that an earlier failure has aborted the transaction. */
  public boolean meansAborted(SQLException exception) {
    return false;
  }

  /** Whether a prepared batch may succeed though the transaction was rolled back as it began. */
  public boolean mayLoseAbortInBatch() throws SQLException {
    return false;
  }

  /** The error code to give a deadlock that the driver hid; see {@link Trait#HIDES_ROLLBACK}. */
  public int deadlockCode() {
    return 0;
  }

  /**
   * Whether the server says that the rollback which has just happened kept no write. It is asked
   * where the catalog answers {@link Undo#HIDDEN}.
   *
   * @param byDeadlock whether a deadlock caused it, and not a statement of Lockstep's
   */
  public boolean undidAll(boolean byDeadlock) throws SQLException {
    return true;
  }

  /** The same for a transaction that is to be given up, which it may roll back to find out. */
  public boolean wouldUndoAll() throws SQLException {
    return true;
  }

  /** Whether a commit or a rollback through JDBC may move the connection to another session. */
  public boolean mayChangeSession() {
    return false;
  }

  /**
   * Commits a transaction of Lockstep's, and stays on the session. The application expects no move
   * here, and its server-prepared statements would stay behind.
   */
  public final void commit() throws SQLException {
    if (mayChangeSession()) {
      sql.execute("COMMIT");
    } else {
      sql.connection().commit();
    }
  }

  /** Rolls back as Lockstep's doing, and stays on the session as {@link #commit} does. */
  public final void rollBack() throws SQLException {
    rollbacks++;
    if (mayChangeSession()) {
      sql.execute("ROLLBACK");
    } else {
      sql.connection().rollback();
    }
  }

  /** How often {@link #rollBack} has run. Some of those only drop the snapshot of a query. */
  public final long rollbacks() {
    return rollbacks;
  }

  /** Leaves the transaction as a failed statement would; see {@link Trait#FAILURE_ABORTS}. */
  public void abort() {}

  /** Takes now the locks that a commit would wait for. */
  public void lockAsCommitWould() throws SQLException {}

  /** How many savepoints Lockstep may write under in one transaction. */
  public int savepointBudget() {
    return Integer.MAX_VALUE;
  }

  /** Forgets what was learned of the session, after a statement that may have changed it. */
  public void sessionChanged() {}

  /**
   * Whether the server has no transaction open and agrees with JDBC on autocommit, for a connection
   * that ran SQL which may have changed either. Disturbs nothing.
   *
   * @param presumed whether JDBC's view is that no transaction is open
   */
  public boolean isIdle(boolean autoCommit, boolean presumed) throws SQLException {
    return presumed;
  }

  /** Whether the statement's open result is still being fetched from the server. */
  public boolean streams(Statement statement) throws SQLException {
    return false;
  }

  /** Whether a plain read now would neither lock rows nor start a snapshot too early. */
  public boolean readsFreely(boolean hasSnapshot) throws SQLException {
    return true;
  }

  /** Whether any query, a locking one too, fixes the transaction's snapshot before it waits. */
  public boolean queriesTakeSnapshot() throws SQLException {
    return sql.connection().getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  /** Whether a lock on a row that changed since the snapshot fails. It may ask the server. */
  public boolean locksFailOnChangedRows() throws SQLException {
    return queriesTakeSnapshot();
  }

  /** The most entries that the driver merges into one INSERT; see {@link Trait#MERGES_UPSERTS}. */
  public int mergedRows(int parametersPerEntry) {
    return 1;
  }

  /**
   * Null if the session cannot choose it; see {@link Trait#OVERRIDES_DEFAULTS} for the other way.
   */
  public @Nullable NextKey nextKey() {
    return null;
  }

  /** Identifies the sequence whose next value is the column's whole default; null if unknown. */
  public @Nullable String sequenceOf(TableName table, Column column) throws SQLException {
    return null;
  }

  /** The last value that this connection drew from such a sequence, as printed; null if unknown. */
  public @Nullable String lastDrawn(String sequence) throws SQLException {
    return null;
  }

  /** Binds a value in the form that the server printed it, to be read as its column's type. */
  public void bindPrinted(PreparedStatement statement, int index, @Nullable String value)
      throws SQLException {
    statement.setString(index, value);
  }

  /** The schema that a table named without one is in. */
  public String currentSchema() throws SQLException {
    return String.valueOf(sql.connection().getSchema());
  }

  /** The foreign keys that a table has. On InnoDB, reading them starts no snapshot. */
  public List<ForeignKey> foreignKeys(TableId table) throws SQLException {
    return JdbcKeys.foreignKeys(sql.connection().getMetaData(), table);
  }

  public LockQueries lockQueries() {
    return STANDARD_LOCKS;
  }

  /** Opens a statement that sends a few entries in the form that the driver gives to many. */
  public <T> T openForFewEntries(Work<T> opening) throws SQLException {
    return opening.run();
  }

  /** Whether the driver may join a plain statement's batch of this size with semicolons. */
  public boolean mayJoinTexts(int entries) {
    return false;
  }

  /** Whether the driver sends values in one form for prepared batches of these two sizes. */
  public boolean encodesAlike(int entries, int others) {
    return true;
  }

  /**
   * How this session takes fused writes for a prepared batch, or for a plain statement's; null if
   * they would be no faster, or not the same.
   */
  public @Nullable FusedWrites fusedWrites(boolean prepared) throws SQLException {
    return null;
  }

  /** Null unless the server has {@link #fusedWrites}. */
  public @Nullable DdlWatches ddlWatches() {
    return null;
  }

  /** How this session takes a sorted batch as arrays; null if it does not. */
  public @Nullable ArrayWrites arrayWrites() {
    return null;
  }

  /** The server's named locks; null if it has none. */
  public @Nullable AdvisoryLocks advisoryLocks() {
    return null;
  }

  /** Each grant that the user lacks and that would let Lockstep do more, with what it adds. */
  public List<String> missingGrants() throws SQLException {
    return List.of();
  }

  /** At most so many of the tables and views that the user can see, as {@code schema.table}. */
  public List<String> tableNames(int most) throws SQLException {
    return sql.query(
        new Query(
            "SELECT table_schema, table_name FROM information_schema.tables"
                + " WHERE LOWER(table_schema) <> 'information_schema' LIMIT "
                + most),
        row -> row.getString(1) + "." + row.getString(2));
  }

  /** Makes the reader of this connection's deadlocks. */
  public DeadlockLog deadlockLog() {
    return DeadlockLog.NONE;
  }

  /**
   * Ranks values as the server compares them: equal values get equal ranks.
   *
   * @param values each appends one expression, built from a column's rank SQL, to the query
   */
  public int[] rank(List<Consumer<Query>> values) throws SQLException {
    return RankQuery.STANDARD.run(sql, values);
  }
}
