package dev.lockstep.replay;

import dev.lockstep.dialect.Failure;
import dev.lockstep.event.Refusal;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the application has been shown of one result set: the calls that it made, and a digest of
 * their results. A replay makes the same calls on its own result set, which leaves that one on the
 * same row, ready to take over.
 */
public final class Reading {
  private static final Getter<Object, Object, Boolean> NEXT =
      (results, none, nothing) -> results.next();

  /** The digest's state and buffer, which closing frees. */
  private static final int OPEN_SIZE = 1024;

  private static final int SIZE = 256;

  private final Execution execution;
  private final Journal journal;
  private final boolean generatedKeys;
  private final ReadPath path = new ReadPath();

  /** Weak, so that the journal keeps no rows that the application has dropped unclosed. */
  private @Nullable WeakReference<ResultSet> original;

  private @Nullable ResultSet current;
  private @Nullable ResultSet replayed;
  private @Nullable Digest digest;
  private byte @Nullable [] sealed;
  private boolean exhausted;
  private boolean gaveRow;

  Reading(Execution execution, Journal journal, ResultSet results, boolean generatedKeys) {
    this.execution = execution;
    this.journal = journal;
    this.generatedKeys = generatedKeys;
    original = new WeakReference<>(results);
    digest = journal.newDigest();
    journal.grow(SIZE + OPEN_SIZE);
  }

  /** The replay's result set, from when it takes over until the application closes its own. */
  public @Nullable ResultSet current() {
    return current;
  }

  /** The most bytes of a stream that are worth reading ahead to compare. */
  public long streamLimit() {
    return journal.recording() ? journal.valueLimit() : 0;
  }

  /** Calls a getter for the application, and notes what it was shown. */
  public <A, B, T> @Nullable T read(ResultSet results, Getter<A, B, T> getter, A first, B second)
      throws SQLException {
    T value;
    try {
      value = getter.get(results, first, second);
    } catch (SQLException | RuntimeException e) {
      failed(getter, first, second, e);
      throw e;
    }
    saw(getter, first, second, value);
    return value;
  }

  /** The same for a whole number. */
  public <A> long readLong(ResultSet results, Getter.OfLong<A> getter, A column)
      throws SQLException {
    long value;
    try {
      value = getter.getLong(results, column);
    } catch (SQLException | RuntimeException e) {
      failed(getter, column, Getter.NONE, e);
      throw e;
    }
    if (digest != null && !generatedKeys && journal.recording()) {
      digest.addLong(value);
      journal.grow(path.add(getter, column, Getter.NONE));
    } else {
      saw(getter, column, Getter.NONE, value);
    }
    return value;
  }

  /** Moves to the next row. With a cursor that may take locks, and so lose a deadlock. */
  public boolean next(ResultSet results) throws SQLException {
    boolean more;
    try {
      more = results.next();
    } catch (SQLException e) {
      more =
          journal
              .recovery()
              .recoverFetch(e, execution, this, () -> Objects.requireNonNull(current).next());
    }
    if (digest == null) {
      journal.refuse(Refusal.INCOMPARABLE_VALUE);
    } else if (journal.recording()) {
      digest.addBoolean(more);
      journal.grow(path.add(NEXT, Getter.NONE, Getter.NONE) + path.endRow());
    }
    exhausted = !more;
    gaveRow |= more;
    return more;
  }

  /** Notes that the application has closed the result set, and closes a replay's. */
  public void close() throws SQLException {
    ResultSet last = current;
    seal();
    if (last != null) {
      last.close();
    }
    execution.readingClosed();
  }

  /** Whether the application can still read it. A driver closes results with their statement. */
  boolean isOpen() throws SQLException {
    ResultSet results = original == null ? null : original.get();
    if (results == null || results.isClosed()) {
      seal();
    }
    return original != null;
  }

  boolean gaveRow() {
    return gaveRow;
  }

  boolean exhausted() {
    return exhausted;
  }

  /**
   * Makes the application's calls on a replay's result set, and throws if they show anything else.
   */
  void compare(ResultSet results) throws SQLException, Refused {
    Digest again = journal.newDigest();
    boolean[] comparable = {true};
    path.forEach(
        call -> {
          try {
            comparable[0] &= again.add(call.call(results));
          } catch (SQLException | RuntimeException e) {
            if (isServerFailure(e)) {
              throw e;
            }
            again.addFailure(e);
          }
        });
    if (!comparable[0]
        || !Arrays.equals(again.finish(), digest == null ? sealed : digest.soFar())) {
      throw new Refused(Refusal.RESULT_DIFFERED);
    }
    if (isOpen()) {
      replayed = results;
    } else {
      results.close();
    }
  }

  /** Moves over to the replay's result set, since an unread row in the old one is stale. */
  void takeOver() {
    if (replayed != null && original != null) {
      current = replayed;
    }
    replayed = null;
  }

  private void saw(Getter<?, ?, ?> getter, Object first, Object second, @Nullable Object value) {
    if (!journal.recording()) {
      return;
    }
    if (generatedKeys && !(value instanceof Boolean)) {
      journal.refuse(Refusal.GENERATED_KEY);
    } else if (digest == null || !digest.add(value)) {
      journal.refuse(Refusal.INCOMPARABLE_VALUE);
    } else {
      journal.grow(path.add(getter, first, second));
    }
  }

  /** Frameworks try one getter and fall back on another, so a getter's failure is just a result. */
  private void failed(Getter<?, ?, ?> getter, Object first, Object second, Exception failure) {
    if (digest == null || !journal.recording()) {
      return;
    }
    if (isServerFailure(failure)) {
      journal.refuse(Refusal.EARLIER_FAILURE);
    } else {
      digest.addFailure(failure);
      journal.grow(path.add(getter, first, second));
    }
  }

  private boolean isServerFailure(Exception e) {
    return e instanceof SQLException
        && journal.context().classify((SQLException) e) != Failure.ORDINARY;
  }

  private void seal() {
    if (digest != null) {
      sealed = journal.recording() ? digest.finish() : null;
      journal.grow(-OPEN_SIZE);
    }
    digest = null;
    original = null;
    current = null;
  }
}
