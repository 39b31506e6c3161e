package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.transaction.Refusal;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the application has been shown of one result set: the calls that it made, and a digest of
 * their results. A replay makes the same calls on its own result set, which leaves that one on the
 * same row, ready to take over.
 *
 * <p>A lock for each getter would cost as much as the getter. So the first thread that reads
 * becomes the reader, and only it touches the digest and the path until the rows end or it closes
 * them. If another thread reads before that, the journal is dropped.
 */
public final class ResultRecording {
  public static final Getter<Object, Object, Boolean> WAS_NULL =
      (results, none, nothing) -> results.wasNull();

  static final Getter<Object, Object, Boolean> NEXT = (results, none, nothing) -> results.next();

  /** The digest's state and buffer, which closing frees. */
  private static final int OPEN_SIZE = 1024;

  private static final int SIZE = 384;

  /** Past so many rows, a report would pay noticeably for a replay that it will never need. */
  private static final int MANY_ROWS = 2_000;

  private final Execution execution;
  private final Journal journal;
  private final @Nullable ShownKeys keys;

  /** Whether the labels of the results are the names of the INSERT's columns. */
  private final boolean namedKeys;

  /** Whether they are generated keys that the database cannot be made to generate again. */
  private final boolean lostKeys;

  /** Whether its values go to the digest and nowhere else. */
  private final boolean ordinary;

  private final ReadPath path = new ReadPath();
  private final ReadAhead readAhead;

  /** Weak, so that the journal keeps no rows that the application has dropped unclosed. */
  private volatile @Nullable WeakReference<ResultSet> original;

  /** Changed only under the journal's monitor. */
  private @Nullable Thread reader;

  private @Nullable ResultSet current;
  private @Nullable ResultSet replayed;
  private @Nullable Digest digest;
  private byte @Nullable [] sealed;

  /** The digest of a closed result, in place of its hash, if it has kept its values. */
  private @Nullable Digest kept;

  private boolean exhausted;
  private long rows;

  ResultRecording(Execution execution, Journal journal, ResultSet results, boolean generatedKeys) {
    this.execution = execution;
    this.journal = journal;
    Dialect dialect = journal.transaction().dialect();
    boolean overrides = dialect.has(Trait.OVERRIDES_DEFAULTS);
    boolean pins = overrides || dialect.nextKey() != null;
    keys = pins ? execution.keys : null;
    namedKeys = execution.isInsert && (overrides || !generatedKeys);
    lostKeys = generatedKeys && (!pins || (keys == null && !overrides));
    ordinary = keys == null && !lostKeys && !execution.existenceCheck;
    original = new WeakReference<>(results);
    readAhead = new ReadAhead(journal);
    digest = new Digest(readAhead);
    if (ordinary && !generatedKeys && (execution.mayReadCounters || execution.mayBeUnordered)) {
      digest.keep(journal.keepRoom);
    }
    journal.grow(SIZE + OPEN_SIZE);
  }

  /** The replay's result set, from when it takes over until the application closes its own. */
  public @Nullable ResultSet current() {
    return current;
  }

  /** For reading a stream ahead to compare it. */
  public HeapAllowance room() {
    return readAhead;
  }

  /** Calls a getter for the application, and notes what it was shown. */
  public <A, B, T> @Nullable T read(ResultSet vendors, Getter<A, B, T> getter, A first, B second)
      throws SQLException {
    ResultSet results = use(vendors);
    try {
      T value;
      try {
        value = getter.get(results, first, second);
      } catch (SQLException | RuntimeException e) {
        failed(getter, first, second, e);
        throw e;
      }
      saw(results, getter, first, second, value);
      return value;
    } finally {
      readAhead.release();
    }
  }

  /** The same for a whole number. */
  public <A> long readLong(ResultSet vendors, Getter.OfLong<A> getter, A column)
      throws SQLException {
    ResultSet results = use(vendors);
    long value;
    try {
      value = getter.getLong(results, column);
    } catch (SQLException | RuntimeException e) {
      failed(getter, column, Getter.NONE, e);
      throw e;
    }
    Digest shown = digest;
    if (shown != null && ordinary && journal.recording()) {
      shown.addLong(value);
      shown.endValue();
      journal.grow(path.add(getter, column, Getter.NONE));
    } else {
      saw(results, getter, column, Getter.NONE, value);
    }
    return value;
  }

  /** Moves to the next row. With a cursor that may take locks, and so lose a deadlock. */
  public boolean next(ResultSet vendors) throws SQLException {
    boolean more;
    try {
      more = use(vendors).next();
    } catch (SQLException e) {
      more = journal.replayer().replayAfterFetch(e, execution, this, () -> use(vendors).next());
    }
    Digest shown = digest;
    if (shown == null) {
      journal.refuse(Refusal.INCOMPARABLE_VALUE);
    } else if (journal.recording()) {
      shown.addBoolean(more);
      shown.endValue();
      journal.grow(path.add(NEXT, Getter.NONE, Getter.NONE) + path.endRow());
    }
    exhausted = !more;
    rows += more ? 1 : 0;
    if (more && rows == 1) {
      execution.gaveRow();
    } else if (rows == MANY_ROWS && journal.transaction().recorder().expectsOnlyReads()) {
      journal.refuse(Refusal.NOT_RECORDED);
    }
    if (!more) {
      synchronized (journal) {
        reader = null;
      }
    }
    return more;
  }

  /** Notes that the application has closed the result set, and closes a replay's. */
  public void close() throws SQLException {
    ResultSet last = seal();
    if (last != null) {
      last.close();
    }
    execution.readingClosed();
  }

  /** Whether the application can still read it. A driver closes results with their statement. */
  boolean isOpen() throws SQLException {
    WeakReference<ResultSet> reference = original;
    ResultSet results = reference == null ? null : reference.get();
    if (reference != null && (results == null || results.isClosed())) {
      seal();
    }
    return original != null;
  }

  /** Whether it is open, and has rows left or can go back to earlier ones. */
  boolean mayShowMore() throws SQLException {
    WeakReference<ResultSet> reference = original;
    ResultSet results = reference == null ? null : reference.get();
    return isOpen()
        && !(exhausted && results != null && results.getType() == ResultSet.TYPE_FORWARD_ONLY);
  }

  /** Called under the journal's monitor. */
  boolean inUseElsewhere() {
    return reader != null && !reader.equals(Thread.currentThread());
  }

  boolean gaveRow() {
    return rows > 0;
  }

  boolean exhausted() {
    return exhausted;
  }

  /** Whether it has the values that were shown, and not just their digest. */
  boolean keepsRows() {
    return keptValues() != null;
  }

  boolean showedSeveralRows() {
    return rows > 1;
  }

  /** Repeats the application's calls on a replay's results, and throws if any differs. */
  void compare(ResultSet results, Leeway leeway) throws SQLException, Refused {
    ShownRows shown = shownRows(results, leeway);
    if (shown != null ? !shown.match(leeway.isUnordered(execution)) : !isTheSame(results)) {
      throw execution.differed(true);
    }
    if (isOpen()) {
      replayed = results;
    } else {
      results.close();
    }
  }

  /** Null unless something may differ, and the application can read no more of the result. */
  private @Nullable ShownRows shownRows(ResultSet results, Leeway leeway) throws SQLException {
    boolean done = !mayShowMore();
    Digest values = keptValues();
    if (!done || values == null) {
      return null;
    }
    Map<Integer, Leeway.Origin> movable = leeway.movable(execution, results);
    if (movable.isEmpty() && !leeway.isUnordered(execution)) {
      return null;
    }
    ShownRows shown =
        new ShownRows(path, values.kept(), results, movable, call -> bytesOf(call, results));
    return shown.wereReadPlainly() ? shown : null;
  }

  private @Nullable Digest keptValues() {
    synchronized (journal) {
      Digest shown = digest == null ? kept : digest;
      return shown != null && shown.isKeeping() && journal.recording() ? shown : null;
    }
  }

  /** No bytes for a value that cannot be compared, or is too large to be one that was kept. */
  private ByteBuffer bytesOf(ReadPath.Node call, ResultSet results) throws SQLException {
    Digest one = new Digest(readAhead);
    int[] room = {Digest.MAX_KEPT};
    one.keep(bytes -> (room[0] -= bytes) >= 0);
    boolean comparable = repeat(call, results, one);
    one.endValue();
    return comparable && one.isKeeping() ? one.kept().get(0) : ByteBuffer.allocate(0);
  }

  private boolean isTheSame(ResultSet results) throws SQLException, Refused {
    Digest again = new Digest(readAhead);
    boolean[] comparable = {true};
    path.forEach(call -> comparable[0] &= repeat(call, results, again));
    return comparable[0] && Arrays.equals(again.finish(), shownSoFar());
  }

  /** Returns whether the call's value can be compared. */
  private boolean repeat(ReadPath.Node call, ResultSet results, Digest again) throws SQLException {
    try {
      return again.add(call.call(results));
    } catch (SQLException | RuntimeException e) {
      if (isServerFailure(e)) {
        throw e;
      }
      again.addFailure(e);
      return true;
    } finally {
      readAhead.release();
    }
  }

  /** Moves over to the replay's result set, since an unread row in the old one is stale. */
  void takeOver() {
    if (replayed != null && original != null) {
      current = replayed;
    }
    replayed = null;
  }

  /** Makes this thread the reader, and returns the result set that it must read from. */
  @SuppressWarnings("ReferenceEquality")
  private ResultSet use(ResultSet vendors) {
    if (reader != Thread.currentThread()) {
      becomeReader();
    }
    ResultSet results = current;
    return results == null ? vendors : results;
  }

  private void becomeReader() {
    synchronized (journal) {
      if (digest != null) {
        journal.resultUsed();
        if (reader != null) {
          journal.refuse(Refusal.OTHER_THREAD);
        }
        reader = Thread.currentThread();
      }
    }
  }

  private byte @Nullable [] shownSoFar() throws Refused {
    synchronized (journal) {
      journal.checkRecording();
      Digest shown = digest == null ? kept : digest;
      return shown == null ? sealed : shown.soFar();
    }
  }

  private void saw(
      ResultSet results,
      Getter<?, ?, ?> getter,
      Object first,
      Object second,
      @Nullable Object value)
      throws SQLException {
    Digest shown = digest;
    if (!journal.recording() || execution.existenceCheck) {
      return;
    }
    if (lostKeys && !(value instanceof Boolean)) {
      journal.refuse(Refusal.GENERATED_KEY);
    } else if (shown == null || !shown.add(value)) {
      journal.refuse(Refusal.INCOMPARABLE_VALUE);
      // Reading an array may take a query, whose failure may have cost the transaction.
      SQLException failure = shown == null ? null : shown.readFailure();
      if (failure != null && isServerFailure(failure)) {
        throw failure;
      }
    } else {
      shown.endValue();
      journal.grow(path.add(getter, first, second));
      if (keys != null) {
        noteKey(keys, results, first, value);
      }
    }
  }

  private void noteKey(ShownKeys shown, ResultSet results, Object column, @Nullable Object value) {
    try {
      journal.grow(shown.note(results, column, value, namedKeys));
    } catch (SQLException | RuntimeException unprintable) {
      // The row is in the driver's memory, so the server has not been asked anything.
      journal.refuse(Refusal.GENERATED_KEY);
    }
  }

  /** Frameworks try one getter and fall back on another, so a getter's failure is just a result. */
  private void failed(Getter<?, ?, ?> getter, Object first, Object second, Exception failure) {
    Digest shown = digest;
    if (shown == null || !journal.recording()) {
      return;
    }
    if (isServerFailure(failure)) {
      journal.refuse(Refusal.EARLIER_FAILURE);
    } else {
      shown.addFailure(failure);
      shown.endValue();
      journal.grow(path.add(getter, first, second));
    }
  }

  private boolean isServerFailure(Exception e) {
    return e instanceof SQLException
        && journal.transaction().dialect().classify((SQLException) e) != Failure.ORDINARY;
  }

  /** Ends the reading, and returns the replay's result set if there is one. */
  private @Nullable ResultSet seal() {
    synchronized (journal) {
      ResultSet last = current;
      original = null;
      // A reader on another thread may be in a getter, and must not fall back on the stale rows.
      if (!inUseElsewhere()) {
        if (digest != null) {
          boolean useful = digest.isKeeping() && rows > (execution.mayReadCounters ? 0 : 1);
          kept = journal.recording() && useful ? digest : null;
          sealed = journal.recording() && !useful ? digest.finish() : null;
          journal.grow(-OPEN_SIZE);
        }
        digest = null;
        current = null;
        reader = null;
      }
      return last;
    }
  }
}
