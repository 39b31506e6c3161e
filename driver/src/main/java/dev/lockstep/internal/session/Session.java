package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.order.Orderer;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.replay.Replay.Change;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.risk.RiskRecorder;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Batch;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Clearing;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.StatementSpec;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lockstep's side of one connection: what the wrappers call. */
public final class Session {

  private final Connection connection;
  private final Dialect dialect;
  private final Transaction transaction;
  private final CallLock lock;
  private final Pipeline pipeline;
  private final Replay replay;
  private final AtomicInteger schemaVersion = new AtomicInteger();

  private Session(
      QueryRunner sql, Dialect dialect, LiveSettings live, Settings settings, boolean exclusive)
      throws SQLException {
    this.dialect = dialect;

    connection = sql.connection();
    transaction = new Transaction(sql, dialect, settings, exclusive);
    lock = new CallLock(sql, this::endForGood);
    pipeline = new Pipeline(transaction, live, settings, lock::run);
    replay = pipeline.replay;
  }

  /**
   * Returns null for a database that Lockstep does not know.
   *
   * @param exclusive whether no transaction is open and nobody else can use the connection
   */
  public static @Nullable Session open(Connection vendor, LiveSettings live, boolean exclusive)
      throws SQLException {
    QueryRunner sql = new QueryRunner(vendor);
    Dialect dialect = Dialects.of(sql);
    if (dialect == null) {
      return null;
    }
    Settings settings = live.current();
    Greeting.connected(vendor, dialect, settings);
    if (settings.enabled() && exclusive && vendor.getAutoCommit()) {
      TableCheck.of(dialect, settings).connected(dialect);
    }
    return new Session(sql, dialect, live, settings, exclusive);
  }

  public boolean has(Trait trait) {
    return dialect.has(trait);
  }

  public Script analyse(String sql) throws SQLException {
    String text = lock.isClosed() ? "" : sql;
    return Script.of(
        text,
        dialect.modesMatter(text)
            ? watch(() -> lock.run(() -> dialect.syntax(text)))
            : dialect.syntax(""));
  }

  /** How many more bytes are worth keeping only so that they can be replayed. */
  public long retryRoom() {
    return pipeline.settings().enabled() ? replay.room() : 0;
  }

  /** Whether the application has closed the connection, so that only errors are left to give. */
  public boolean isClosed() {
    return lock.isClosed();
  }

  /** Changes when statements that were made earlier may be in another schema than new ones. */
  public int schemaVersion() {
    return schemaVersion.get();
  }

  /** Notes a batch's first entry, and returns whether the batch is needed whatever its size. */
  public boolean batchBegun(Batch batch, Entry first) throws SQLException {
    if (!lock.isClosed() && !connection.getAutoCommit()) {
      lock.perform(() -> pipeline.pending.add(batch));
    }
    Settings settings = pipeline.settings();
    if (!settings.enabled()) {
      return false;
    }
    return settings.hasRecipes()
        || RiskRecorder.isOn(settings)
        || (Orderer.mayOrder(first)
            && (settings.defaults().order() || !settings.overrides().isEmpty()));
  }

  /** Notes that a batch is about to run, or never will. */
  public void batchEnded(Batch batch) {
    lock.withoutWaiting(() -> pipeline.pending.remove(batch));
  }

  public Outcome execute(Call call, VendorStatement statement, CallDeadline deadline)
      throws SQLException {
    for (Shape shape : call.shapes()) {
      if (shape.kind() == Shape.Kind.USE && has(Trait.STATEMENTS_KEEP_SCHEMA)) {
        schemaVersion.incrementAndGet();
      }
    }
    return lock.run(
        deadline,
        () -> {
          try {
            return pipeline.run(call, statement);
          } catch (SQLException | RuntimeException e) {
            discardBatch(call, statement, e);
            throw e;
          }
        });
  }

  public Clearing clearing() {
    return transaction.clearing();
  }

  /** Makes another statement like one of the application's, during a call. */
  public Statement open(StatementSpec spec) throws SQLException {
    return spec.open(transaction.sql());
  }

  /** The failure may have come before the vendor's driver ran, and emptied, its batch. */
  private void discardBatch(Call call, VendorStatement statement, Exception failure) {
    try {
      if (call.isBatch() && !connection.isClosed()) {
        statement.discardBatch(call);
      }
    } catch (SQLException e) {
      failure.addSuppressed(e);
      if (dialect.undoneBy(dialect.classify(e)) == Undone.TRANSACTION
          && !transaction.autoCommit()) {
        transaction.lostTo(e);
      }
    }
  }

  public void commit() throws SQLException {
    lock.perform(
        () -> {
          if (lock.isClosed() || connection.getAutoCommit()) {
            connection.commit();
            return;
          }
          transaction.checkNotLost();
          pipeline.begin();
          boolean committed = false;
          try {
            commitBy(connection::commit);
            committed = true;
            transaction.recorder().committed();
          } finally {
            pipeline.end(committed);
          }
        });
  }

  public void rollback() throws SQLException {
    lock.perform(
        () -> {
          boolean rolledBack = false;
          try {
            transaction.sessionLocks().release();
            connection.rollback();
            rolledBack = true;
            transaction.lostTo(null);
          } finally {
            pipeline.end(rolledBack || connection.isClosed() || connection.getAutoCommit());
          }
        });
  }

  public void setAutoCommit(boolean autoCommit) throws SQLException {
    lock.perform(
        () -> {
          boolean before = connection.getAutoCommit();
          if (autoCommit) {
            transaction.checkNotLost();
          }
          try {
            if (autoCommit && !before && transaction.isOpen() && !transaction.autoCommit()) {
              commitBy(() -> connection.setAutoCommit(true));
              transaction.recorder().committed();
            } else {
              connection.setAutoCommit(autoCommit);
            }
          } catch (SQLException e) {
            pipeline.end(false);
            throw e;
          }
          if (before != autoCommit) {
            pipeline.end(true);
            transaction.setMode(autoCommit, true);
          }
        });
  }

  public Savepoint setSavepoint(@Nullable String name, Work<Savepoint> set) throws SQLException {
    Savepoint[] savepoint = new Savepoint[1];
    inTransaction(() -> savepoint[0] = replay.setSavepoint(name, set));
    return savepoint[0];
  }

  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    inTransaction(() -> replay.releaseSavepoint(savepoint));
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    inTransaction(
        () -> {
          if (transaction.catalog().settle(false)) {
            transaction.modeChanged();
          }
          replay.rollBackTo(savepoint);
        });
  }

  /** Sets the schema or the catalog. */
  public void changeSchema(Change change) throws SQLException {
    inTransaction(
        () -> {
          String before = boundSchema();
          apply(change);
          transaction.sessionChanged();
          if (!before.equals(boundSchema())) {
            schemaVersion.incrementAndGet();
          }
          if (has(Trait.TRANSACTIONAL_SETTINGS)) {
            transaction.touch();
          }
          replay.changed(change);
        });
  }

  /**
   * Changes a mode of the connection, such as its isolation, that a replay cannot change midway.
   */
  public void changeMode(Change change) throws SQLException {
    lock.perform(
        () -> {
          apply(change);
          transaction.modeChanged();
          replay.changedUnrepeatably();
        });
  }

  public void setReadOnly(boolean readOnly) throws SQLException {
    changeMode(
        vendor -> {
          vendor.setReadOnly(readOnly);
          transaction.recorder().setReadOnly(readOnly);
        });
  }

  public void changeClientInfo(Change change) throws SQLException {
    if (lock.isClosed() || !has(Trait.TRANSACTIONAL_SETTINGS)) {
      change.apply(connection);
      return;
    }
    inTransaction(
        () -> {
          change.apply(connection);
          replay.changed(change);
        });
  }

  /** Notes a failed fetch from a result set that no journal follows, so that it is reported. */
  public void fetchFailed(SQLException failure, Call call) {
    Failure kind = dialect.classify(failure);
    try {
      if (kind == Failure.LOCK_TIMEOUT || dialect.asksForRetry(failure)) {
        inTransaction(() -> replay.fetchFailed(failure, call));
      }
    } catch (SQLException e) {
      failure.addSuppressed(e);
    }
  }

  /** Throws a failure that Lockstep met in reading a value, if it may have cost the transaction. */
  public void checkHarmless(SQLException failure) throws SQLException {
    // Where any error of the server's may end it unseen, only the client's are harmless.
    boolean doubtful =
        failure.getErrorCode() != 0
            && (has(Trait.HIDES_ROLLBACK) || has(Trait.FAILURE_MAY_ROLL_BACK));
    if (doubtful || dialect.classify(failure) != Failure.ORDINARY) {
      failed();
      throw failure;
    }
  }

  /**
   * Runs a method that is no statement, but may reach the server. If it tells the application that
   * its work is gone, no later replay may bring that back.
   */
  public <T> T watch(Work<T> method) throws SQLException {
    try {
      return method.run();
    } catch (SQLException e) {
      if (dialect.classify(e) != Failure.ORDINARY) {
        failed();
      }
      throw e;
    }
  }

  /** The same for one that may return null. */
  public <T> @Nullable T watchLookup(Lookup<T> method) throws SQLException {
    return watch(() -> Optional.ofNullable(method.run())).orElse(null);
  }

  /** Notes a failure outside any call, which may have cost the transaction. Never waits. */
  public void failed() {
    lock.withoutWaiting(() -> replay.refuse(Refusal.EARLIER_FAILURE));
  }

  /** Notes work in the transaction that does not pass through Lockstep. */
  public void unseenWork(Refusal reason) throws SQLException {
    inTransaction(
        () -> {
          if (reason != Refusal.UNCOPYABLE_VALUE) {
            replay.beforeUnseenWrites();
          }
          transaction.unwrapped(reason == Refusal.UNWRAPPED ? 1 : 0);
          transaction.touch();
          replay.refuse(reason);
        });
  }

  /** Notes that the application has taken one of the vendor's objects. */
  public void unwrapped() throws SQLException {
    unseenWork(Refusal.UNWRAPPED);
  }

  /** Notes that such an object has been closed. */
  public void unwrappedClosed() {
    lock.withoutWaiting(() -> transaction.unwrapped(-1));
  }

  /** Ends any wait, and releases the named locks: now, or when the running call returns. */
  public void close() {
    lock.close();
  }

  private void commitBy(Action commit) throws SQLException {
    replay.commit(
        () -> {
          transaction.sessionLocks().releaseOrFail();
          commit.run();
        });
  }

  private void apply(Change change) throws SQLException {
    watch(
        () -> {
          change.apply(connection);
          return true;
        });
  }

  private void endForGood() {
    pipeline.end(false);
  }

  /** The schema that a statement made now would stay in. */
  private String boundSchema() throws SQLException {
    return has(Trait.STATEMENTS_KEEP_SCHEMA)
        ? connection.getCatalog() + "." + connection.getSchema()
        : "";
  }

  private void inTransaction(Action action) throws SQLException {
    lock.perform(
        () -> {
          if (lock.isClosed()) {
            action.run();
            return;
          }
          pipeline.begin();
          try {
            action.run();
          } finally {
            if (transaction.autoCommit()) {
              pipeline.end(true);
            }
          }
        });
  }
}
