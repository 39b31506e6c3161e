package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.session.Session;
import dev.lockstep.internal.statement.Batch;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Invocation;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.StatementSpec;
import dev.lockstep.internal.statement.VendorStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement: turns each execution into a {@link Call} for the session. */
class LockstepStatement extends ForwardingStatement {
  final LockstepConnection connection;
  final Session session;
  private final Set<Call.Flag> flags;
  private final int schemaVersion;
  private final Results results;
  private StatementSpec spec;
  private @Nullable Batch batch;
  private @Nullable Call lastQuery;
  private boolean batchNeededWhole;
  private boolean unwrapped;

  /** Whether the application has cleared entries since the last batch, or asked the driver to. */
  private boolean cleared;

  /** Whether the vendor's statement is closed only because another is about to take its place. */
  private volatile boolean replacing;

  /** After a fused batch, how many counts of one are left as results; otherwise -1. */
  private int fusedCounts = -1;

  private volatile @Nullable CallDeadline deadline;
  private volatile boolean closed;

  LockstepStatement(
      LockstepConnection connection, Statement delegate, StatementSpec spec, Set<Call.Flag> flags) {
    super(delegate);
    this.connection = connection;
    this.spec = spec;
    this.flags = flags;
    session = connection.session;
    schemaVersion = session.schemaVersion();
    results = new Results(delegate);
  }

  @Override
  public ResultSet executeQuery(String sql) throws SQLException {
    return sql == null
        ? delegate.executeQuery(sql)
        : query(text(sql), (s, q) -> Result.of(s.executeQuery(q)));
  }

  @Override
  public boolean execute(String sql) throws SQLException {
    return run(sql, false, (s, q) -> Result.of(s.execute(q))).hasRows;
  }

  @Override
  public boolean execute(String sql, int keys) throws SQLException {
    return run(sql, keys != NO_GENERATED_KEYS, (s, q) -> Result.of(s.execute(q, keys))).hasRows;
  }

  @Override
  public boolean execute(String sql, int @Nullable [] columns) throws SQLException {
    int[] copy = columns == null ? null : columns.clone();
    return run(sql, true, (s, q) -> Result.of(s.execute(q, copy))).hasRows;
  }

  @Override
  public boolean execute(String sql, String @Nullable [] columns) throws SQLException {
    String[] copy = columns == null ? null : columns.clone();
    return run(sql, true, (s, q) -> Result.of(s.execute(q, copy))).hasRows;
  }

  @Override
  public int executeUpdate(String sql) throws SQLException {
    return (int) run(sql, false, (s, q) -> Result.of(s.executeUpdate(q))).counts[0];
  }

  @Override
  public int executeUpdate(String sql, int keys) throws SQLException {
    return (int)
        run(sql, keys != NO_GENERATED_KEYS, (s, q) -> Result.of(s.executeUpdate(q, keys)))
            .counts[0];
  }

  @Override
  public int executeUpdate(String sql, int @Nullable [] columns) throws SQLException {
    int[] copy = columns == null ? null : columns.clone();
    return (int) run(sql, true, (s, q) -> Result.of(s.executeUpdate(q, copy))).counts[0];
  }

  @Override
  public int executeUpdate(String sql, String @Nullable [] columns) throws SQLException {
    String[] copy = columns == null ? null : columns.clone();
    return (int) run(sql, true, (s, q) -> Result.of(s.executeUpdate(q, copy))).counts[0];
  }

  @Override
  public long executeLargeUpdate(String sql) throws SQLException {
    return run(sql, false, (s, q) -> Result.of(s.executeLargeUpdate(q))).counts[0];
  }

  @Override
  public long executeLargeUpdate(String sql, int keys) throws SQLException {
    return run(sql, keys != NO_GENERATED_KEYS, (s, q) -> Result.of(s.executeLargeUpdate(q, keys)))
        .counts[0];
  }

  @Override
  public long executeLargeUpdate(String sql, int @Nullable [] columns) throws SQLException {
    int[] copy = columns == null ? null : columns.clone();
    return run(sql, true, (s, q) -> Result.of(s.executeLargeUpdate(q, copy))).counts[0];
  }

  @Override
  public long executeLargeUpdate(String sql, String @Nullable [] columns) throws SQLException {
    String[] copy = columns == null ? null : columns.clone();
    return run(sql, true, (s, q) -> Result.of(s.executeLargeUpdate(q, copy))).counts[0];
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    Entry entry = text(sql);

    delegate.addBatch(sql);
    added(entry, true);
  }

  @Override
  public void clearBatch() throws SQLException {

    delegate.clearBatch();
    cleared |= batch != null;
    dropBatch();
  }

  @Override
  public int[] executeBatch() throws SQLException {
    long[] counts = runBatch((s, q) -> Result.of(widen(s.executeBatch())));
    int[] narrow = new int[counts.length];
    Arrays.setAll(narrow, i -> (int) counts[i]);
    return narrow;
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    return runBatch((s, q) -> Result.of(s.executeLargeBatch()));
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    return results.open(this, Statement::getResultSet, false);
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    return results.open(this, Statement::getGeneratedKeys, true);
  }

  @Override
  public int getUpdateCount() throws SQLException {
    return wasFused() ? fusedCount() : results.ask(Statement::getUpdateCount);
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    return wasFused() ? fusedCount() : results.ask(Statement::getLargeUpdateCount);
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    return !skipFusedCount() && results.ask(Statement::getMoreResults);
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    return !skipFusedCount() && results.ask(s -> s.getMoreResults(current));
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return session.watchLookup(results::warnings);
  }

  @Override
  public void clearWarnings() throws SQLException {
    results.clearWarnings();
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    delegate.setQueryTimeout(seconds);
    spec = spec.withTimeout(seconds);
  }

  @Override
  public void setMaxRows(int rows) throws SQLException {
    option("maxRows", s -> s.setMaxRows(rows));
  }

  @Override
  public void setLargeMaxRows(long rows) throws SQLException {
    option("maxRows", s -> s.setLargeMaxRows(rows));
  }

  @Override
  public void setMaxFieldSize(int bytes) throws SQLException {
    option("maxFieldSize", s -> s.setMaxFieldSize(bytes));
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    option("fetchSize", s -> s.setFetchSize(rows));
  }

  @Override
  public void setFetchDirection(int direction) throws SQLException {
    option("fetchDirection", s -> s.setFetchDirection(direction));
  }

  @Override
  public void setEscapeProcessing(boolean enable) throws SQLException {
    option("escapeProcessing", s -> s.setEscapeProcessing(enable));
  }

  @Override
  public void setCursorName(String name) throws SQLException {
    option("cursorName", s -> s.setCursorName(name));
  }

  @Override
  public boolean isClosed() throws SQLException {
    Statement present = delegate;
    return present.isClosed() && !isReplaced(present);
  }

  @Override
  public Connection getConnection() throws SQLException {
    // The vendor's driver says whether a closed statement still has one.
    var unused = delegate.getConnection();
    return connection;
  }

  @Override
  public void cancel() throws SQLException {
    Statement present = delegate;
    try {
      if (!stopWaiting()) {
        present.cancel();
      }
    } catch (SQLException | RuntimeException e) {
      // The call has been told, and will not send its batch on the new statement.
      if (!isReplaced(present)) {
        throw e;
      }
    }
  }

  @Override
  public void close() throws SQLException {
    closed = true;
    try {
      stopWaiting();
    } finally {
      closeDelegate();
    }
  }

  private void closeDelegate() throws SQLException {
    try {
      delegate.close();
    } catch (SQLException e) {
      // Closing drains a streamed result, and may be the first to hear of a deadlock.
      session.failed();
      throw e;
    } finally {
      letGo();
      if (unwrapped) {
        unwrapped = false;
        session.unwrappedClosed();
      }
      results.retire();
    }
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {

    return Unwrapping.unwrap(this, delegate, type, this::unwrapped);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return Unwrapping.isWrapperFor(this, delegate, type);
  }

  void unwrapped() throws SQLException {
    if (!unwrapped && !closed) {
      unwrapped = true;
      session.unwrapped();
    }
  }

  void resultClosed(LockstepResultSet result) throws SQLException {
    if (!session.isClosed()) {
      results.closed(result);
    }
  }

  void fetchFailed(SQLException failure) {
    Call query = lastQuery;
    if (query != null) {
      session.fetchFailed(failure, query);
    }
  }

  /** The values that are bound now; null if the statement is not prepared. */
  @Nullable Entry bindings() throws SQLException {
    return null;
  }

  /** How many bytes of a stream may still be kept. */
  long retryRoom() {
    Batch pending = batch;
    if (flags.contains(Call.Flag.OPAQUE) || (pending != null && !pending.known())) {
      return 0;
    }
    return session.retryRoom() - (pending == null ? 0 : pending.size());
  }

  /** Lets go of what was kept for the next execution, since the statement has been closed. */
  void letGo() {
    dropBatch();
    lastQuery = null;
  }

  /** Adds an entry; {@code intact} is false if the driver may send other values than ours. */
  void added(Entry entry, boolean intact) throws SQLException {
    Batch pending = batch;
    if (pending == null) {
      pending = new Batch();
      batch = pending;
      batchNeededWhole = session.batchBegun(pending, entry);
    }
    pending.add(entry);
    if (!intact) {
      pending.forget(false);
    } else if (!batchNeededWhole && pending.size() > session.retryRoom()) {
      pending.forget(true);
    }
  }

  /** A null text is the vendor's driver's to refuse. */
  private Result run(String sql, boolean keys, Invocation invocation) throws SQLException {
    return sql == null ? invocation.on(delegate, sql) : run(text(sql), keys, invocation);
  }

  Result run(Entry entry, boolean keys, Invocation invocation) throws SQLException {
    Result result = sendOne(entry, keys, invocation);
    results.returned(result.value());
    return result;
  }

  ResultSet query(Entry entry, Invocation invocation) throws SQLException {
    Result result = sendOne(entry, false, invocation);
    return results.returnedRows(this, Objects.requireNonNull(result.rows));
  }

  private Result sendOne(Entry entry, boolean keys, Invocation invocation) throws SQLException {

    return send(new Call(spec, invocation, flags(keys), entry, !changed(entry)));
  }

  private static long[] widen(int[] counts) {
    long[] wide = new long[counts.length];
    Arrays.setAll(wide, i -> counts[i]);
    return wide;
  }

  private long[] runBatch(Invocation invocation) throws SQLException {
    Batch taken = Objects.requireNonNullElseGet(takeBatch(), Batch::new);
    try {
      Entry bindings = bindings();
      if (taken.entries().stream().anyMatch(this::changed)
          || (bindings != null && changed(bindings))) {
        taken.forget(false);
      }
      if (cleared) {
        taken.noteClearing();
        cleared = false;
      }
      Call call = new Call(spec, invocation, flags(false), taken, bindings);
      long[] counts = send(call).counts;
      results.returned(counts);
      return counts;
    } finally {
      taken.release();
    }
  }

  private Result send(Call call) throws SQLException {
    VendorStatement statement = VendorStatement.loaded(delegate, session.clearing(), this::replace);
    if (closed || session.isClosed()) {
      return statement.send(call);
    }
    CallDeadline waiting = new CallDeadline(spec.timeout());
    deadline = waiting;
    lastQuery = call.mayReturnRows() ? call : null;
    Outcome outcome = null;
    try {
      outcome = session.execute(call, statement, waiting);
      return outcome.result;
    } finally {
      deadline = null;
      fusedCounts = statement.countsShown();
      results.replace(outcome, statement.heldWarnings());
    }
  }

  /** Puts a new statement in the place of one whose batch cannot be cleared. */
  private Statement replace(Statement old) throws SQLException {
    int timeout = old.getQueryTimeout();
    boolean closesOnCompletion = old.isCloseOnCompletion();
    replacing = true;
    try {
      // First, so that its entries cannot run even if no other can be opened.
      old.close();
      Statement next = session.open(spec);
      delegate = next;
      results.follow(next);
      next.setQueryTimeout(timeout);
      if (closesOnCompletion) {
        next.closeOnCompletion();
      }
      if (closed) {
        next.close();
      }
      return next;
    } finally {
      replacing = false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isReplaced(Statement statement) {
    return !closed && (replacing || statement != delegate);
  }

  /** Whether the vendor's statement knows nothing of the last batch. */
  private boolean wasFused() throws SQLException {
    return fusedCounts >= 0 && !delegate.isClosed();
  }

  private int fusedCount() {
    return fusedCounts > 0 ? 1 : -1;
  }

  private boolean skipFusedCount() throws SQLException {
    fusedCounts -= fusedCounts > 0 ? 1 : 0;
    return wasFused();
  }

  /** Ends any wait of Lockstep's. Returns whether that cancelled a statement on the server. */
  private boolean stopWaiting() throws SQLException {
    CallDeadline own = deadline;
    CallDeadline waiting = own == null ? results.waiting() : own;
    return waiting != null && waiting.cancel();
  }

  /** A null text is the vendor's driver's to refuse. */
  private Entry text(@Nullable String sql) throws SQLException {
    String text = Objects.requireNonNullElse(sql, "");
    return new Entry(text, session.analyse(text), null);
  }

  /** Whether the driver will send another value than Lockstep copied. */
  boolean changed(Entry entry) {
    return !session.has(Trait.COPIES_WHEN_SET) && entry.changed();
  }

  private Set<Call.Flag> flags(boolean keys) {
    boolean opaque = unwrapped || schemaVersion != session.schemaVersion();
    if (!keys && !opaque) {
      return flags;
    }
    Set<Call.Flag> all = EnumSet.of(opaque ? Call.Flag.OPAQUE : Call.Flag.KEYS);
    all.addAll(flags);
    return all;
  }

  private void dropBatch() {
    Batch dropped = takeBatch();
    if (dropped != null) {
      dropped.release();
    }
  }

  private @Nullable Batch takeBatch() {
    Batch taken = batch;
    batch = null;
    if (taken != null) {
      session.batchEnded(taken);
    }
    return taken;
  }

  private void option(String name, StatementSpec.Option option) throws SQLException {
    option.apply(delegate);
    spec = spec.with(name, option);
  }
}
