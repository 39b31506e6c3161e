package dev.lockstep.internal.transaction;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.CatalogTransaction;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.UnconfirmedShapes;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Clearing;
import dev.lockstep.internal.statement.StatementSpec;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.trace.Recorder;
import dev.lockstep.internal.transaction.StartDetector.Start;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The state of one connection's transaction, and the way to its server. In autocommit each call is
 * a transaction. Only the holder of the connection's call lock changes it.
 */
public final class Transaction implements CatalogTransaction {
  private static final Pattern ENDS_TRANSACTION =
      Pattern.compile("(?i)(COMMIT|ROLLBACK|END|ABORT)( WORK| TRANSACTION)?");

  /** What a rollback would take away. */
  private enum Progress {
    NOTHING,
    WORK,
    LOCKS
  }

  /** Where an autocommit call stands with the short transaction that Lockstep may give it. */
  private enum Wrapping {
    NONE,
    OPEN,
    ROLLED_BACK
  }

  private final QueryRunner sql;
  private final Dialect dialect;
  private final Catalog catalog;
  private final StartDetector starts;
  private final Clearing clearing;
  private final QueryGuard guard = new QueryGuard(this);
  private final HeldLocks held = new HeldLocks();
  private final Isolation isolation = new Isolation(this);
  private final SessionLocks sessionLocks = new SessionLocks(this);

  /** Statements that have left the session as it was, unless the lexer has misread them. */
  private final UnconfirmedShapes harmless = new UnconfirmedShapes();

  private final Recorder recorder;

  /** JDBC's mode, as the application set it. */
  private boolean autoCommit;

  /** Null between transactions. */
  private @Nullable Start start;

  private Progress progress = Progress.NOTHING;
  private Wrapping wrapping = Wrapping.NONE;
  private long generation;
  private long sessionVersion;
  private List<TableName> firstTables = List.of();
  private boolean hasSnapshot;
  private boolean doomed;
  private boolean hasSessionData;

  /** The deadlock after which Lockstep rolled back more than the server had, until a rollback. */
  private @Nullable SQLException lostTo;

  /** {@code exclusive} says that no transaction is open, and nobody else can use the connection. */
  public Transaction(QueryRunner sql, Dialect dialect, Settings settings, boolean exclusive)
      throws SQLException {
    this.sql = sql;
    this.dialect = dialect;
    autoCommit = sql.connection().getAutoCommit();
    clearing = new Clearing(sql, failure -> dialect.classify(failure) == Failure.ORDINARY);
    starts = new StartDetector(dialect, exclusive, autoCommit);
    catalog = new Catalog(dialect.catalog(), dialect.server(), settings, this);
    recorder = new Recorder(dialect.server(), settings, () -> dialect.deadlockLog().sessionId());
  }

  /** Takes new settings, between transactions. */
  public void use(Settings settings) {
    catalog.use(settings);
    recorder.use(settings);
  }

  public QueryRunner sql() {
    return sql;
  }

  public Dialect dialect() {
    return dialect;
  }

  public Clearing clearing() {
    return clearing;
  }

  /** Opens a statement of Lockstep's own that is like one of the application's. */
  public VendorStatement open(StatementSpec spec) throws SQLException {
    return VendorStatement.open(spec, sql, clearing);
  }

  public Catalog catalog() {
    confirmSession();
    return catalog;
  }

  /** Makes the failures of Lockstep's queries harmless to this transaction. */
  public QueryGuard guard() {
    return guard;
  }

  public HeldLocks held() {
    return held;
  }

  public SessionLocks sessionLocks() {
    return sessionLocks;
  }

  public Isolation isolation() {
    return isolation;
  }

  /** Keeps what it has read and locked, for the history of its database. */
  public Recorder recorder() {
    return recorder;
  }

  // Bounds

  public boolean isOpen() {
    return start != null;
  }

  /** Whether each statement commits by itself. */
  public boolean autoCommit() {
    return autoCommit && wrapping != Wrapping.OPEN;
  }

  /** Whether SQL text controls the transaction, so that every call must pass through. */
  public boolean textControlled() {
    return start == Start.BY_TEXT;
  }

  /** Notes JDBC's mode between transactions; {@code seen} is false if Lockstep did not set it. */
  public void setMode(boolean autoCommit, boolean seen) {
    this.autoCommit = autoCommit;
    if (!seen) {
      starts.modeChangedUnseen();
    }
  }

  /** Starts following a transaction. Returns why it cannot be replayed, or null. */
  public @Nullable Refusal begin() throws SQLException {
    Start found = starts.detect(autoCommit);
    start = found;
    wrapping = Wrapping.NONE;
    reset();
    Refusal obstacle = starts.obstacle(found, autoCommit);
    if (obstacle != null) {
      touch();
    }
    return obstacle;
  }

  /** Ends it; {@code seen} is false if another may already be under way. */
  public void end(boolean seen) {
    starts.ended(seen);
    if (isOpen() && catalog.settle(true)) {
      sessionVersion++;
      modeChanged();
    }
    start = null;
    held.clear();
    recorder.ended();
  }

  /** Counts the vendor's objects that the application holds, and could run anything through. */
  public void unwrapped(int change) {
    starts.unwrapped(change, !isOpen() && !autoCommit);
  }

  /** Notes a call of the application's before it runs. */
  public void before(Call call) {
    dialect.callStarts(call.locked());
    for (Shape shape : call.shapes()) {
      start = shape.kind() == Shape.Kind.TRANSACTION_CONTROL ? Start.BY_TEXT : start;
    }
  }

  /** Notes what that call may have changed, and returns whether it has ended the transaction. */
  public boolean after(Call call, boolean succeeded) {
    for (Shape shape : call.shapes()) {
      starts.ran(shape, autoCommit);
      Shape.Kind kind = shape.kind();
      if (kind != Shape.Kind.SHOW && Repeatability.unconfirmed(shape) != null) {
        hasSessionData |=
            kind == Shape.Kind.TEMPORARY_DDL || shape.text().replace("@@", "").contains("@");
        sessionChanged();
      } else if (kind != Shape.Kind.SHOW) {
        harmless.add(shape);
      }
      if (kind == Shape.Kind.DDL || kind == Shape.Kind.UNKNOWN) {
        catalog.ddlRan();
      }
    }
    return autoCommit || (textControlled() && succeeded && endsTransaction(call));
  }

  /** Whether the application has ever set a user variable or made a temporary table here. */
  public boolean hasSessionData() {
    return hasSessionData;
  }

  /** Notes that names may now mean other tables, or that the session's modes have changed. */
  public void sessionChanged() {
    harmless.clear();
    sessionVersion++;
    modeChanged();
    catalog.sessionChanged();
  }

  /** Notes that a mode such as the isolation may have changed, but not what names mean. */
  public void modeChanged() {
    dialect.sessionChanged();
    isolation.sessionChanged();
  }

  /** Changes whenever the session may have. */
  public long sessionVersion() {
    confirmSession();
    return sessionVersion;
  }

  void confirmSession() {
    if (!harmless.confirm()) {
      sessionChanged();
    }
  }

  /** Asking the server is not enough: some call a transaction idle that has only read. */
  private boolean endsTransaction(Call call) {
    List<BoundStatement> statements = BoundStatement.of(call.entries());
    Shape last = statements.isEmpty() ? null : statements.get(statements.size() - 1).shape();
    try {
      return last != null
          && last.kind() == Shape.Kind.TRANSACTION_CONTROL
          && ENDS_TRANSACTION.matcher(last.text()).matches()
          && starts.isIdle(sql.connection().getAutoCommit());
    } catch (SQLException e) {
      return false; // The application has just ended its transaction, so nothing was lost.
    }
  }

  // What it has done

  /** Whether a rollback now would undo nothing that anyone could miss. */
  public boolean untouched() {
    return progress == Progress.NOTHING;
  }

  public boolean holdsLocks() {
    return progress == Progress.LOCKS;
  }

  /**
   * The same, counting the plain reads that lock at SERIALIZABLE on InnoDB. It may ask the server.
   */
  public boolean mayHoldLocks() throws SQLException {
    return holdsLocks() || (hasSnapshot && !dialect.readsFreely(true));
  }

  /** Whether the application has made a plain read of a table. */
  public boolean hasSnapshot() {
    return hasSnapshot;
  }

  @Override
  public Snapshot snapshotFor(TableName table) {
    if (untouched() || doomed) {
      return Snapshot.UNUSED;
    }
    return hasSnapshot && firstTables.contains(table) ? Snapshot.WITH_TABLE : Snapshot.UNSAFE;
  }

  /** Changes whenever locks that were taken may have been let go. */
  public long generation() {
    return generation;
  }

  @Override
  public long tableLockGeneration() {
    return generation + dialect.rollbacks();
  }

  @Override
  public <T> @Nullable T quietly(Lookup<T> work) throws SQLException {
    return guard.quietly(work);
  }

  /** Notes work that a rollback would undo. */
  public void touch() {
    progress = untouched() ? Progress.WORK : progress;
  }

  /** Notes that row locks may now be held. */
  public void tookLocks() {
    progress = Progress.LOCKS;
  }

  /** Notes a call that has been sent, by the application or by a replay. */
  public void sent(Call call, boolean succeeded) {
    if (untouched() && !call.shapes().isEmpty()) {
      firstTables = call.shapes().get(0).tables();
    }
    touch();
    for (Shape shape : call.shapes()) {
      isolation.sent(shape);
      if (shape.mayLock()) {
        tookLocks();
      } else {
        hasSnapshot |= shape.kind() == Shape.Kind.SELECT && !shape.tables().isEmpty();
      }
    }
    if (succeeded && !autoCommit()) {
      held.ran(call);
    }
  }

  // Rollbacks

  /** Notes a rollback to one of the application's savepoints. */
  public void partlyRolledBack() {
    generation++;
    held.clear();
  }

  /** Rolls the whole transaction back, as Lockstep's doing, and goes on following it. */
  public void rollBack() throws SQLException {
    if (autoCommit()) {
      wrapping = Wrapping.NONE;
    } else {
      dialect.rollBack();
    }
    reset();
  }

  /** Notes that Lockstep will roll back before the application's next statement. */
  public void doom() {
    doomed = true;
  }

  /** Leaves the transaction as a failed statement would, where that aborts it. */
  public void abort() {
    touch();
    dialect.abort();
  }

  /**
   * Asks the server, since a driver that sets savepoints itself may go back to them for only some
   * failures.
   */
  public boolean isAborted() {
    try {
      sql.execute("SELECT 1");
      return false;
    } catch (SQLException aborted) {
      return true;
    }
  }

  /** Notes that Lockstep has undone work which the application believes it has; null clears it. */
  public void lostTo(@Nullable SQLException deadlock) {
    lostTo = deadlock;
  }

  /** Keeps an application that expects to have lost one statement from committing the remainder. */
  public void checkNotLost() throws SQLException {
    if (lostTo != null) {
      throw new SQLTransactionRollbackException(
          "Lockstep rolled this transaction back after the failure that is given as the cause, and could not restore its work. Call rollback(), then run it again.",
          lostTo.getSQLState(),
          lostTo.getErrorCode(),
          lostTo);
    }
  }

  /** Leaves autocommit for a short transaction of Lockstep's. */
  public void beginShort() throws SQLException {
    sql.connection().setAutoCommit(false);
    wrapping = Wrapping.OPEN;
    reset();
  }

  /** Returns to autocommit; {@code undone} says that nothing of the call stands. */
  public void endShort(boolean undone) throws SQLException {
    wrapping = undone ? Wrapping.ROLLED_BACK : Wrapping.NONE;
    reset();
    sessionLocks.release();
    sql.connection().setAutoCommit(true);
  }

  /** Whether the autocommit call ran in a short transaction, which was rolled back. */
  public boolean shortWasUndone() {
    return wrapping == Wrapping.ROLLED_BACK;
  }

  private void reset() {
    progress = start == Start.SEEN ? Progress.NOTHING : Progress.LOCKS;
    firstTables = List.of();
    hasSnapshot = false;
    isolation.restart(start == Start.SEEN);
    doomed = false;
    partlyRolledBack();
  }
}
