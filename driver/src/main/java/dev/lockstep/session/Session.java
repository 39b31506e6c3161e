package dev.lockstep.session;

import dev.lockstep.call.Batch;
import dev.lockstep.call.Call;
import dev.lockstep.call.Entry;
import dev.lockstep.call.Stage;
import dev.lockstep.config.Settings;
import dev.lockstep.context.Context;
import dev.lockstep.context.Transaction;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.dialect.Dialects;
import dev.lockstep.dialect.Failure;
import dev.lockstep.dialect.Trait;
import dev.lockstep.event.Refusal;
import dev.lockstep.gate.Gate;
import dev.lockstep.order.Orderer;
import dev.lockstep.order.PendingBatches;
import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Patience;
import dev.lockstep.own.Work;
import dev.lockstep.recipe.Recipes;
import dev.lockstep.replay.Replay;
import dev.lockstep.replay.Replay.Change;
import dev.lockstep.replay.Replay.Outcome;
import dev.lockstep.report.Monitoring;
import dev.lockstep.sql.Purity;
import dev.lockstep.sql.Script;
import dev.lockstep.sql.Shape;
import dev.lockstep.turn.Turns;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lockstep's side of one connection. A call flows one way: gate, replay, recipes, order, vendor.
 * Calls run one at a time, as in the vendors' drivers; closing never waits for one.
 */
public final class Session {
  /** These report on the previous statement, which must not be one of Lockstep's. */
  private static final Pattern DIAGNOSTICS =
      Pattern.compile("(?i)row_count|found_rows|warning_count|error_count");

  private final ReentrantLock lock = new ReentrantLock();

  /** What was closed while another thread was in a call: at most two chores for each statement. */
  private final Queue<Runnable> chores = new ConcurrentLinkedQueue<>();

  private final PendingBatches pending = new PendingBatches();
  private final Connection connection;
  private final Context context;
  private final Gate gate;
  private final Replay replay;
  private final Stage writer;
  private final Boundaries boundaries;
  private volatile int schemaVersion;
  private volatile boolean closed;

  private Session(OwnSql sql, Dialect dialect, Settings settings, boolean exclusive)
      throws SQLException {
    connection = sql.connection();
    context = new Context(sql, dialect, settings, Monitoring.observe(sql, dialect, settings));
    Turns turns = new Turns(context);
    Stage orderer = new Orderer(context, pending);
    writer = settings.hasRecipes() ? new Recipes(context, turns, orderer) : orderer;
    gate = new Gate(context, turns);
    replay = new Replay(context, this::write, gate, this::resume);
    boundaries = new Boundaries(context, replay, gate, pending, exclusive);
  }

  /**
   * Returns null for a database that Lockstep does not know.
   *
   * @param exclusive whether no transaction is open and nobody else can use the connection
   */
  public static @Nullable Session open(Connection vendor, Settings settings, boolean exclusive)
      throws SQLException {
    OwnSql sql = new OwnSql(vendor);
    // The transaction is made from the dialect, which has a question for it in turn.
    AtomicReference<@Nullable Transaction> followed = new AtomicReference<>();
    Dialect dialect =
        Dialects.of(
            sql,
            () -> {
              Transaction transaction = followed.get();
              return transaction != null && transaction.snapshotHarmless();
            });
    if (dialect == null) {
      return null;
    }
    Session session = new Session(sql, dialect, settings, exclusive);
    followed.set(session.context.transaction());
    return session;
  }

  public boolean has(Trait trait) {
    return context.has(trait);
  }

  public Script analyse(String sql) throws SQLException {
    return closed
        ? Script.of("", context.dialect().syntax(""))
        : alone(() -> Script.of(sql, context.dialect().syntax(sql)));
  }

  /** How many more bytes are worth keeping only so that they can be replayed. */
  public long retryRoom() {
    return replay.room();
  }

  /** Whether the application has closed the connection, so that only errors are left to give. */
  public boolean isClosed() {
    return closed;
  }

  /** Changes when statements that were made earlier may be in another schema than new ones. */
  public int schemaVersion() {
    return schemaVersion;
  }

  /** Notes a batch's first entry, and returns whether the batch is needed whatever its size. */
  public boolean batchBegun(Batch batch, Entry first) throws SQLException {
    if (!closed && !connection.getAutoCommit()) {
      alone(() -> pending.add(batch));
    }
    Settings settings = context.settings();
    return settings.hasRecipes()
        || (Orderer.mayOrder(first)
            && (settings.defaults().order() || !settings.overrides().isEmpty()));
  }

  /** Notes that a batch is about to run, or never will. */
  public void batchEnded(Batch batch) {
    withoutWaiting(() -> pending.remove(batch));
  }

  public Outcome execute(Call call, Statement statement, Patience patience) throws SQLException {
    lock.lock();
    try {
      doChores();
      context.sql().serve(patience);
      replay.checkNotLost();
      boundaries.begin();
      return run(call, statement);
    } finally {
      unlock();
    }
  }

  public void commit() throws SQLException {
    alone(
        () -> {
          if (closed || connection.getAutoCommit()) {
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
    alone(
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
    alone(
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
            schemaChanged();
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
    alone(
        () -> {
          change.apply(connection);
          context.dialect().sessionChanged();
          replay.changedUnrepeatably();
          return true;
        });
  }

  /** Sets client information, which PostgreSQL holds in a setting that a rollback undoes. */
  public void changeClientInfo(Change change) throws SQLException {
    if (closed || !context.has(Trait.FAILURE_ABORTS)) {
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
    withoutWaiting(() -> replay.refuse(Refusal.EARLIER_FAILURE));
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
    withoutWaiting(() -> boundaries.unwrapped(-1));
  }

  /** Ends any wait, and gives up the transaction's turns: now, or when the running call returns. */
  public void close() {
    closed = true;
    context.sql().patience().close();
    endIfClosed();
  }

  private Outcome run(Call call, Statement statement) throws SQLException {
    boolean succeeded = false;
    try {
      boundaries.before(call);
      if (!passes(call)) {
        enterGate(call);
      }
      context.observer().running(call);
      Outcome outcome = replay.run(call, statement);
      succeeded = true;
      return outcome;
    } catch (SQLException e) {
      if (context.classify(e) == Failure.CONNECTION_LOST) {
        boundaries.end(false);
      }
      throw e;
    } finally {
      if (call.shapes().stream().anyMatch(shape -> shape.kind() == Shape.Kind.USE)) {
        schemaChanged();
      }
      boundaries.after(call, succeeded);
    }
  }

  private void enterGate(Call call) throws SQLException {
    try {
      gate.enter(call.locked(), call.shapes().isEmpty() || !call.shapes().get(0).neverWaits());
    } catch (SQLException e) {
      replay.refuse(Refusal.EARLIER_FAILURE);
      throw call.nothingApplied(e);
    }
  }

  private Object write(Call call, Statement statement, boolean loaded) throws SQLException {
    try {
      return passes(call) ? call.send(statement, loaded) : writer.run(call, statement, loaded);
    } finally {
      context.transaction().ran(call);
    }
  }

  private boolean passes(Call call) {
    for (Shape shape : call.shapes()) {
      if (shape.purity().compareTo(Purity.SESSION) >= 0
          && !shape.locked().isEmpty()
          && DIAGNOSTICS.matcher(shape.text()).find()) {
        return true;
      }
    }
    return boundaries.textControlled();
  }

  private boolean resume(Patience patience, Work<Boolean> recovery) throws SQLException {
    return alone(
        () -> {
          context.sql().serve(patience);
          return recovery.run();
        });
  }

  /** The schema that a statement made now would stay in. */
  private String boundSchema() throws SQLException {
    return context.has(Trait.STATEMENTS_KEEP_SCHEMA)
        ? connection.getCatalog() + "." + connection.getSchema()
        : "";
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes it.
  private void schemaChanged() {
    if (context.has(Trait.STATEMENTS_KEEP_SCHEMA)) {
      schemaVersion++;
    }
  }

  private <T> T inTransaction(Work<T> work) throws SQLException {
    return alone(
        () -> {
          if (closed) {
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

  private <T> T alone(Work<T> work) throws SQLException {
    lock.lock();
    try {
      doChores();
      context.sql().serve(new Patience(0));
      return work.run();
    } finally {
      unlock();
    }
  }

  /**
   * Does a chore now or, if another thread is in a call, before the next one. This may be a close
   * that is meant to end that call.
   */
  private void withoutWaiting(Runnable chore) {
    chores.add(chore);
    if (lock.tryLock()) {
      try {
        doChores();
      } finally {
        unlock();
      }
    }
  }

  private void doChores() {
    for (Runnable chore = chores.poll(); chore != null; chore = chores.poll()) {
      chore.run();
    }
  }

  private void unlock() {
    lock.unlock();
    endIfClosed();
  }

  private void endIfClosed() {
    if (closed && !lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        boundaries.end(false);
      } finally {
        lock.unlock();
      }
    }
  }
}
