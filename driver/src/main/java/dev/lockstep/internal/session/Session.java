package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.order.Orderer;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.replay.Replay.Change;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.report.Monitoring;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.statement.Batch;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Lockstep's side of one connection: what the wrappers call. */
public final class Session {
  private final Connection connection;
  private final Context context;
  private final CallLock lock;
  private final Pipeline pipeline;
  private final Replay replay;
  private final Boundaries boundaries;

  private Session(QueryRunner sql, Dialect dialect, Settings settings, boolean exclusive)
      throws SQLException {
    connection = sql.connection();
    context = new Context(sql, dialect, settings, Monitoring.observe(sql, dialect, settings));
    lock = new CallLock(sql, this::endForGood);
    pipeline = new Pipeline(context, lock::run, exclusive);
    replay = pipeline.replay;
    boundaries = pipeline.boundaries;
  }

  /**
   * Returns null for a database that Lockstep does not know.
   *
   * @param exclusive whether no transaction is open and nobody else can use the connection
   */
  public static @Nullable Session open(Connection vendor, Settings settings, boolean exclusive)
      throws SQLException {
    QueryRunner sql = new QueryRunner(vendor);
    Dialect dialect = Dialects.of(sql);
    return dialect == null ? null : new Session(sql, dialect, settings, exclusive);
  }

  public boolean has(Trait trait) {
    return context.has(trait);
  }

  public Script analyse(String sql) throws SQLException {
    return lock.isClosed()
        ? Script.of("", context.dialect().syntax(""))
        : lock.run(() -> Script.of(sql, context.dialect().syntax(sql)));
  }

  /** How many more bytes are worth keeping only so that they can be replayed. */
  public long retryRoom() {
    return replay.room();
  }

  /** Whether the application has closed the connection, so that only errors are left to give. */
  public boolean isClosed() {
    return lock.isClosed();
  }

  /** Changes when statements that were made earlier may be in another schema than new ones. */
  public int schemaVersion() {
    return boundaries.schemaVersion();
  }

  /** Notes a batch's first entry, and returns whether the batch is needed whatever its size. */
  public boolean batchBegun(Batch batch, Entry first) throws SQLException {
    if (!lock.isClosed() && !connection.getAutoCommit()) {
      lock.run(() -> pipeline.pending.add(batch));
    }
    Settings settings = context.settings();
    return settings.hasRecipes()
        || (Orderer.mayOrder(first)
            && (settings.defaults().order() || !settings.overrides().isEmpty()));
  }

  /** Notes that a batch is about to run, or never will. */
  public void batchEnded(Batch batch) {
    lock.withoutWaiting(() -> pipeline.pending.remove(batch));
  }

  public Outcome execute(Call call, Statement statement, CallDeadline deadline)
      throws SQLException {
    return lock.run(deadline, () -> pipeline.run(call, statement));
  }

  public void commit() throws SQLException {
    lock.run(
        () -> {
          if (lock.isClosed() || connection.getAutoCommit()) {
            connection.commit();
            return true;
          }
          replay.checkNotLost();
          boundaries.begin();
          boolean committed = false;
          try {
            replay.commit();
            committed = true;
          } finally {
            boundaries.end(committed);
          }
          return true;
        });
  }

  public void rollback() throws SQLException {
    lock.run(
        () -> {
          boolean rolledBack = false;
          try {
            connection.rollback();
            rolledBack = true;
            replay.applicationRolledBack();
          } finally {
            boundaries.end(rolledBack || connection.isClosed() || connection.getAutoCommit());
          }
          return true;
        });
  }

  public void setAutoCommit(boolean autoCommit) throws SQLException {
    lock.run(
        () -> {
          boolean before = connection.getAutoCommit();
          if (autoCommit) {
            replay.checkNotLost();
          }
          try {
            connection.setAutoCommit(autoCommit);
          } catch (SQLException e) {
            boundaries.end(false);
            throw e;
          }
          boundaries.autoCommitSet(before, autoCommit);
          return true;
        });
  }

  public Savepoint setSavepoint(@Nullable String name, Work<Savepoint> set) throws SQLException {
    return inTransaction(() -> replay.setSavepoint(name, set));
  }

  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    inTransaction(
        () -> {
          replay.releaseSavepoint(savepoint);
          return true;
        });
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    inTransaction(
        () -> {
          context.catalog().settle(false);
          replay.rollBackTo(savepoint);
          return true;
        });
  }

  /** Sets the schema or the catalog. */
  public void changeSchema(Change change) throws SQLException {
    inTransaction(
        () -> {
          String before = boundSchema();
          change.apply(connection);
          boundaries.sessionChanged();
          if (!before.equals(boundSchema())) {
            boundaries.schemaChanged();
          }
          if (context.has(Trait.FAILURE_ABORTS)) {
            context.transaction().touch();
          }
          replay.changed(change);
          return true;
        });
  }

  /**
   * Changes a mode of the connection, such as its isolation, that a replay cannot change midway.
   */
  public void changeMode(Change change) throws SQLException {
    lock.run(
        () -> {
          change.apply(connection);
          context.dialect().sessionChanged();
          replay.changedUnrepeatably();
          return true;
        });
  }

  /** Sets client information, which PostgreSQL holds in a setting that a rollback undoes. */
  public void changeClientInfo(Change change) throws SQLException {
    if (lock.isClosed() || !context.has(Trait.FAILURE_ABORTS)) {
      change.apply(connection);
      return;
    }
    inTransaction(
        () -> {
          change.apply(connection);
          replay.changed(change);
          return true;
        });
  }

  /** Notes a failed fetch from a result set that no journal follows, so that it is reported. */
  public void fetchFailed(SQLException failure, Call call) {
    Failure kind = context.classify(failure);
    if (kind != Failure.DEADLOCK && kind != Failure.LOCK_TIMEOUT) {
      return;
    }
    try {
      inTransaction(
          () -> {
            replay.fetchFailed(failure, call);
            return true;
          });
    } catch (SQLException e) {
      failure.addSuppressed(e);
    }
  }

  /** Notes a failure outside any call, which may have cost the transaction. Never waits. */
  public void failed() {
    lock.withoutWaiting(() -> replay.refuse(Refusal.EARLIER_FAILURE));
  }

  /** Throws a failure that Lockstep met in reading a value, if it may have cost the transaction. */
  public void checkHarmless(SQLException failure) throws SQLException {
    // Where any error of the server's may end the transaction unseen, only the client's are
    // harmless.
    boolean doubtful =
        failure.getErrorCode() != 0
            && (context.has(Trait.HIDES_ROLLBACK) || context.has(Trait.FAILURE_MAY_ROLL_BACK));
    if (doubtful || context.classify(failure) != Failure.ORDINARY) {
      failed();
      throw failure;
    }
  }

  /** Notes work in the transaction that does not pass through Lockstep. */
  public void unseenWork(Refusal reason) throws SQLException {
    inTransaction(
        () -> {
          boundaries.unseenWork(reason);
          return true;
        });
  }

  /** Notes that the application has taken one of the vendor's objects. */
  public void unwrapped() throws SQLException {
    inTransaction(
        () -> {
          boundaries.unwrapped(1);
          boundaries.unseenWork(Refusal.UNWRAPPED);
          return true;
        });
  }

  /** Notes that such an object has been closed. */
  public void unwrappedClosed() {
    lock.withoutWaiting(() -> boundaries.unwrapped(-1));
  }

  /** Ends any wait, and gives up the transaction's turns: now, or when the running call returns. */
  public void close() {
    lock.close();
  }

  private void endForGood() {
    boundaries.end(false);
  }

  /** The schema that a statement made now would stay in. */
  private String boundSchema() throws SQLException {
    return context.has(Trait.STATEMENTS_KEEP_SCHEMA)
        ? connection.getCatalog() + "." + connection.getSchema()
        : "";
  }

  private <T> T inTransaction(Work<T> work) throws SQLException {
    return lock.run(
        () -> {
          if (lock.isClosed()) {
            return work.run();
          }
          boundaries.begin();
          try {
            return work.run();
          } finally {
            if (context.transaction().autoCommit()) {
              boundaries.end(true);
            }
          }
        });
  }
}
