package dev.lockstep.internal.replay;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replays the transaction after a deadlock or a serialization failure if it can, and lets any other
 * failure through.
 */
final class Replayer {
  static final String ACTIVITY = "Lockstep replayed the transaction after a deadlock";

  /** Tells whether each entry of the call that was made again has found its row. */
  @FunctionalInterface
  interface Finding<T> {
    boolean foundRows(T result) throws SQLException;
  }

  final PathRun run = new PathRun();
  private final Transaction transaction;
  private Settings settings;
  private Listener listener;
  private final CallRepeater repeater;
  private Admission admission;
  private final Replay.Fetches fetches;
  private volatile Journal journal;

  Replayer(
      Transaction transaction,
      Settings settings,
      Listener listener,
      CallRepeater repeater,
      Admission admission,
      Replay.Fetches fetches) {
    this.transaction = transaction;
    this.settings = settings;
    this.listener = listener;
    this.repeater = repeater;
    this.admission = admission;
    this.fetches = fetches;
    journal = new Journal(transaction, settings.retryMemory(), this);
  }

  void use(Settings settings, Listener listener, Admission admission) {
    this.settings = settings;
    this.listener = listener;
    this.admission = admission;
  }

  Journal journal() {
    return journal;
  }

  void begin() {
    run.begin();
    journal.end();
    journal = new Journal(transaction, settings.retryMemory(), this);
  }

  /** Deals with a failed fetch, which reaches Replay from a result set and not from a statement. */
  boolean replayAfterFetch(
      SQLException failure, Execution execution, ResultRecording reading, Work<Boolean> finish)
      throws SQLException {
    Call call = execution.query();
    if (call == null || !execution.isOf(journal)) {
      // A result set that outlived its transaction may still have failed the present one.
      journal.refuse(Refusal.EARLIER_FAILURE);
      throw failure;
    }
    CallDeadline deadline = new CallDeadline(call.spec().timeout());
    execution.waiting(deadline);
    try {
      return fetches.resume(deadline, () -> replayAfter(failure, call, reading, finish, null));
    } finally {
      execution.waiting(null);
    }
  }

  /**
   * Returns what {@code finish} returns once the transaction has been restored.
   *
   * @param call the call that failed; null if it was the commit
   * @param finding null where that cannot be told, so that no counter may have moved
   */
  <T> T replayAfter(
      SQLException failure,
      @Nullable Call call,
      @Nullable ResultRecording reading,
      Work<T> finish,
      @Nullable Finding<T> finding)
      throws SQLException {
    if (!isLost(failure, call)) {
      throw failure;
    }
    boolean deadlock = announce(failure, call);
    if (settings.observe()) {
      observe(call, reading);
      throw failure;
    }
    PathMemory path = run.path();
    ReplayAttempts attempts =
        new ReplayAttempts(
            journal, settings, repeater, admission, call, path, deadlock && finding != null);
    boolean hadWork = !journal.items().isEmpty() || !journal.preamble().isEmpty();
    try {
      new Preconditions(journal).check(call, reading);
      if (!deadlock && !path.triesSerializationFailure()) {
        throw new Refused(Refusal.USUALLY_REFUSED);
      }
      T result = retry(failure, call, attempts, finish, finding);
      if (!deadlock) {
        path.triedSerializationFailure(true);
      }
      return result;
    } catch (Refused refused) {
      surface(failure, refused);
      // Where the server undoes only a part, the rest stands, and its counters have still moved.
      if (attempts.rolledBack() || (run.hasMoved() && undone() == Undone.TRANSACTION)) {
        abandonReplay(failure, call, hadWork);
      }
      if (attempts.rolledBack() && !deadlock) {
        path.triedSerializationFailure(false);
      }
      throw failure;
    } catch (RuntimeException | Error e) {
      // No application expects this to have cost its transaction, so it must not get to commit.
      journal.refuse(Refusal.EARLIER_FAILURE);
      if (attempts.rolledBack() && !transaction.autoCommit()) {
        transaction.lostTo(failure);
        abandonReplay(failure, call, hadWork);
      }
      throw e;
    }
  }

  private <T> T retry(
      SQLException failure,
      @Nullable Call call,
      ReplayAttempts attempts,
      Work<T> finish,
      @Nullable Finding<T> finding)
      throws SQLException, Refused {
    SQLException last = failure;
    for (int attempt = 1; attempt <= settings.retryAttempts(); attempt++) {
      SQLException lostAgain = restore(attempts, attempt, last);
      if (lostAgain != null) {
        last = lostAgain;
        continue;
      }
      run.forgetMove();
      boolean moved = attempts.leeway().anyMoved();
      try {
        T result = finish.run();
        if (moved && !Objects.requireNonNull(finding).foundRows(result)) {
          throw new Refused(Refusal.ROW_NOT_FOUND);
        } else if (moved) {
          run.moved(attempts.leeway(), failure);
        }
        listener.healed(attempt);
        return result;
      } catch (SQLException again) {
        if (isLost(again, call)) {
          checkAtomic(call, again);
          last = again;
        } else if (moved) {
          throw new Refused(Refusal.REPLAY_FAILED, again);
        } else {
          // The transaction is whole, and the call has failed as it would have anyway.
          listener.healed(attempt);
          throw again;
        }
      }
    }
    throw new Refused(Refusal.ATTEMPTS_EXHAUSTED);
  }

  /**
   * Ends a transaction that was healed with a counter moved, and may now rely on what it read.
   * Returns the deadlock, for the call to throw.
   */
  SQLException takeBack(SQLException deadlock, @Nullable Call call, Refusal reason) {
    listener.deadlocked(call, deadlock);
    surface(deadlock, new Refused(reason));
    abandonReplay(deadlock, null, true);
    // The application expects this call to lose no more than itself.
    transaction.lostTo(deadlock);
    return deadlock;
  }

  /** Returns whether it is a deadlock, and not a serialization failure. */
  private boolean announce(SQLException failure, @Nullable Call call) {
    boolean deadlock = transaction.dialect().classify(failure) == Failure.DEADLOCK;
    if (deadlock) {
      admission.deadlocked();
      listener.deadlocked(call, failure);
    } else {
      listener.failedToSerialize(call, failure);
    }
    return deadlock;
  }

  /** Tells of a deadlock in a result set that no journal follows. */
  void unrecordedFetchFailed(SQLException failure, Call call) {
    if (isLost(failure, call)) {
      announce(failure, call);
      Refusal refusal = Objects.requireNonNullElse(journal.refusal(), Refusal.OPEN_CURSOR);
      if (settings.observe()) {
        listener.observed(call, refusal);
      } else {
        surface(failure, new Refused(refusal));
      }
    }
  }

  /** Says whether a replay would have been tried, and guesses whether it would have differed. */
  private void observe(@Nullable Call call, @Nullable ResultRecording reading) {
    Refusal refusal;
    try {
      new Preconditions(journal).check(call, reading);
      List<TableName> wanted = call == null ? List.of() : call.locked();
      boolean stale =
          journal.shapes().stream()
              .anyMatch(
                  shape ->
                      shape.kind() == Shape.Kind.SELECT
                          && !Collections.disjoint(shape.tables(), wanted));
      refusal = stale ? Refusal.RESULT_DIFFERED : null;
    } catch (Refused refused) {
      refusal = refused.refusal;
    }
    journal.refuse(Refusal.EARLIER_FAILURE);
    listener.observed(call, refusal);
  }

  /** Whether it is a deadlock or a serialization failure. Any other ends the journal. */
  private boolean isLost(SQLException exception, @Nullable Call call) {
    if (!settings.enabled()) {
      return false;
    }
    Failure failure = transaction.guard().examine(exception);
    if (failure == Failure.LOCK_TIMEOUT) {
      listener.lockTimedOut(call, exception);
    }
    boolean lost = transaction.dialect().asksForRetry(exception);
    if (!lost) {
      journal.refuse(Refusal.EARLIER_FAILURE);
    }
    return lost;
  }

  /** A later run of an autocommit call may have been sent as given, and committed some entries. */
  private void checkAtomic(@Nullable Call call, SQLException deadlock) throws SQLException {
    if (transaction.autoCommit() && !new Preconditions(journal).isAtomic(call)) {
      surface(deadlock, new Refused(Refusal.PARTLY_COMMITTED));
      throw deadlock;
    }
  }

  /** Returns what the attempt lost to, or null if it has restored the transaction. */
  private @Nullable SQLException restore(ReplayAttempts attempts, int attempt, SQLException last)
      throws Refused {
    try {
      attempts.restore(attempt, transaction.dialect().classify(last) == Failure.DEADLOCK);
      return null;
    } catch (SQLException e) {
      Failure failure = transaction.guard().examine(e);
      if (transaction.dialect().asksForRetry(e)) {
        return e;
      }
      boolean givenUp = failure == Failure.CANCELLED || transaction.sql().deadline().isClosed();
      throw new Refused(givenUp ? Refusal.INTERRUPTED : Refusal.REPLAY_FAILED, e);
    } catch (RuntimeException e) {
      throw new Refused(Refusal.REPLAY_FAILED, e);
    }
  }

  private void surface(SQLException deadlock, Refused refused) {
    journal.refuse(Refusal.EARLIER_FAILURE);
    deadlock.addSuppressed(refused);
    if (refused.staleRead) {
      admission.readWentStale();
    }
    listener.surfaced(refused.refusal, refused.reason);
  }

  /**
   * Leaves the transaction as the vendor's deadlock would have, as far as that can be done.
   *
   * <p>On InnoDB and H2 it is then gone, and on PostgreSQL aborted. Where the server would have
   * undone only the statement, as on DM8, calls throw until the application rolls back.
   */
  private void abandonReplay(SQLException deadlock, @Nullable Call call, boolean hadWork) {
    run.forgetMove();
    if (transaction.autoCommit()) {
      return;
    }
    try {
      transaction.rollBack();
      admission.leave();
    } catch (SQLException | RuntimeException e) {
      // Part of a replay may stand, and must never be committed.
      deadlock.addSuppressed(e);
      transaction.lostTo(deadlock);
    }
    if (undone() == Undone.SINCE_SAVEPOINT && call != null) {
      transaction.abort();
    } else if (undone() == Undone.STATEMENT
        && (hadWork || (call != null && !call.isSingleStatement()))) {
      transaction.lostTo(deadlock);
    }
  }

  private Undone undone() {
    return transaction.dialect().undoneBy(Failure.DEADLOCK);
  }
}
