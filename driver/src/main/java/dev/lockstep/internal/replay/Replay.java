package dev.lockstep.internal.replay;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.trace.FetchedRows;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records one connection's calls as they pass, and replays them after a deadlock. */
public final class Replay {
  /** Takes up a call again when fetching its rows has failed, long after it returned. */
  @FunctionalInterface
  public interface Fetches {
    boolean resume(CallDeadline deadline, Work<Boolean> replay) throws SQLException;
  }

  /** A method of the connection that a replay may have to call again. */
  @FunctionalInterface
  public interface Change {
    void apply(Connection connection) throws SQLException;
  }

  /** What a call returned, and its place in the journal if it has one. */
  public static final class Outcome {
    public final Result result;
    public final @Nullable Execution execution;

    /** Where the keys go that the application takes from its rows, if anywhere. */
    public final @Nullable FetchedRows fetched;

    Outcome(Result result, @Nullable Execution execution) {
      this(result, execution, null);
    }

    private Outcome(Result result, @Nullable Execution execution, @Nullable FetchedRows fetched) {
      this.result = result;
      this.execution = execution;
      this.fetched = fetched;
    }

    public Outcome watchedBy(@Nullable FetchedRows rows) {
      return rows == null ? this : new Outcome(result, execution, rows);
    }
  }

  private final Transaction transaction;
  private Settings settings;
  private final Stage next;
  private final Replayer replayer;
  private final SessionValues sessionValues = new SessionValues();
  private final ExistenceChecks existenceChecks = new ExistenceChecks();

  public Replay(
      Transaction transaction,
      Settings settings,
      Listener listener,
      Stage next,
      Admission admission,
      Fetches fetches) {
    this.transaction = transaction;
    this.settings = settings;
    this.next = next;
    replayer =
        new Replayer(
            transaction,
            settings,
            listener,
            new CallRepeater(transaction, next),
            admission,
            fetches);
  }

  /** Takes new settings, and the parts that were made for them, between transactions. */
  public void use(Settings settings, Listener listener, Admission admission) {
    this.settings = settings;
    replayer.use(settings, listener, admission);
  }

  /** Starts a new journal, for a transaction that may be ruled out already. */
  public void begin(@Nullable Refusal obstacle) {
    replayer.begin();

    if (!settings.enabled()
        || settings.retryAttempts() == 0
        || (!settings.defaults().retry() && settings.overrides().isEmpty())) {
      refuse(Refusal.SWITCHED_OFF);
    } else if (obstacle != null) {
      refuse(obstacle);
    }
  }

  /** How many more bytes the transaction may keep. */
  public long room() {
    return replayer.journal().room();
  }

  /** Drops the journal of a transaction that has ended. */
  public void end() {
    replayer.journal().end();
  }

  /** Notes that the transaction can no longer be replayed. */
  public void refuse(Refusal reason) {
    replayer.journal().refuse(reason);
  }

  /** Notes that the application is about to do something that may write, unseen by Lockstep. */
  public void beforeUnseenWrites() throws SQLException {
    SQLException deadlock = replayer.run.beforeUnseenWork();
    if (deadlock != null) {
      throw replayer.takeBack(deadlock, null, Refusal.RELIED_ON_COUNTER);
    }
  }

  public Outcome run(Call call, VendorStatement statement) throws SQLException {
    SQLException deadlock =
        replayer.run.before(call, transaction.recorder().pathId(), transaction.autoCommit());
    if (deadlock != null) {
      throw replayer.takeBack(call.nothingApplied(deadlock), call, Refusal.RELIED_ON_COUNTER);
    }
    Journal journal = replayer.journal();
    // The value of a bare draw outlives a rollback, so it is neither run again nor in the way.
    boolean draw =
        call.isSingleStatement() && call.repeatable() && call.shapes().get(0).isSequenceDraw();
    NextKey nextKey = transaction.dialect().nextKey();
    boolean readsLastKey =
        nextKey != null
            && call.isSingleStatement()
            && call.repeatable()
            && nextKey.isReadBy(call.shapes().get(0));
    Refusal refusal =
        draw || readsLastKey || call.count() == 0 || !journal.recording()
            ? null
            : Eligibility.of(call, settings);
    if (refusal != null) {
      journal.refuse(refusal);
    }
    sessionValues.note(call);
    if (sessionValues.usedBy(call)) {
      journal.refuse(Refusal.SESSION_STATE);
    }
    Result result;
    try {
      result = next.run(call, statement);
    } catch (SQLException e) {
      result =
          replayer.replayAfter(
              e,
              call,
              null,
              () -> {
                statement.unload();
                return next.run(call, statement);
              },
              again ->
                  FoundRows.byEveryEntry(call, statement.jdbc(), again, transaction.catalog()));
    } catch (RuntimeException | Error e) {
      journal.refuse(Refusal.EARLIER_FAILURE);
      throw e;
    }
    // Code that checked the stock which it read may not look at the count.
    SQLException healed = replayer.run.healedDeadlock();
    if (healed != null
        && call.count() > 0
        && FoundRows.mayHaveFailedAGuard(call, statement.jdbc(), result, transaction.catalog())) {
      throw replayer.takeBack(call.nothingApplied(healed), call, Refusal.ROW_NOT_FOUND);
    }
    if (call.count() == 0 || transaction.autoCommit() || !journal.recording()) {
      return new Outcome(result, null);
    } else if (draw) {
      journal.drew(statement.jdbc(), transaction.dialect().streams(statement.jdbc()));
      return new Outcome(result, null);
    }
    call.release();
    LockedRows locked = LockedRows.of(call, statement.jdbc(), result, transaction.dialect());
    if (locked == LockedRows.SOME) {
      journal.refuse(Refusal.EXPLICIT_LOCK);
      return new Outcome(result, null);
    }
    Call recorded = call.withFollowers(result.followers);
    return new Outcome(
        result,
        journal.add(
            recorded,
            statement.jdbc(),
            locked,
            readsLastKey,
            existenceChecks.isRunning(call),
            replayer.run.mayHaveCounters()));
  }

  /** Notes a failed fetch from a result set that no journal follows. */
  public void fetchFailed(SQLException failure, Call call) {
    replayer.unrecordedFetchFailed(failure, call);
  }

  /** Commits by {@code commit()}, or by switching autocommit on. */
  public void commit(Action commit) throws SQLException {
    try {
      commit.run();
    } catch (SQLException e) {
      Connection connection = transaction.sql().connection();
      if (!connection.isClosed() && connection.getAutoCommit()) {
        // The driver has switched all the same, so a replay would commit statement by statement.
        refuse(Refusal.SESSION_STATE);
      }
      replayer.replayAfter(
          e,
          null,
          null,
          () -> {
            commit.run();
            return true;
          },
          null);
    }
    replayer.run.committed();
  }

  /** Sets a savepoint, unnamed if the name is absent. */
  public Savepoint setSavepoint(@Nullable String name, Work<Savepoint> set) throws SQLException {
    transaction.checkNotLost();
    transaction.touch();
    Savepoint vendors;
    try {
      vendors = set.run();
    } catch (SQLException e) {
      refuse(Refusal.EARLIER_FAILURE);
      throw e;
    }
    Journal journal = replayer.journal();
    if (!journal.recording()) {
      return vendors;
    }
    JournalSavepoint savepoint = new JournalSavepoint(name, vendors);
    journal.savepoints().add(savepoint);
    journal.add(savepoint);
    journal.grow(JournalSavepoint.SIZE);
    return savepoint;
  }

  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    onSavepoint(
        savepoint,
        0,
        connection -> connection.releaseSavepoint(JournalSavepoint.vendors(savepoint)));
  }

  public void rollBackTo(Savepoint savepoint) throws SQLException {
    onSavepoint(
        savepoint,
        1,
        connection -> {
          transaction.partlyRolledBack();
          transaction.sessionLocks().releaseOrFail();
          connection.rollback(JournalSavepoint.vendors(savepoint));
        });
  }

  /**
   * Notes a change of schema or of the like. Before the first statement it is made again after each
   * rollback, which on PostgreSQL undoes it; later it would put earlier statements in a new
   * setting.
   */
  public void changed(Change change) {
    Journal journal = replayer.journal();
    if (!journal.items().isEmpty()) {
      journal.refuse(Refusal.SESSION_STATE);
    } else if (journal.recording()) {
      journal
          .preamble()
          .add(
              repeater -> {
                transaction.touch();
                change.apply(transaction.sql().connection());
              });
      journal.grow(64);
    }
  }

  /** Notes a call that cannot be made again once the transaction has run a statement. */
  public void changedUnrepeatably() {
    if (!replayer.journal().items().isEmpty()) {
      refuse(Refusal.SESSION_STATE);
    }
  }

  /** Ends the savepoints after this one, and this one too unless {@code kept} is one. */
  private void onSavepoint(Savepoint savepoint, int kept, Change change) throws SQLException {
    transaction.checkNotLost();
    try {
      change.apply(transaction.sql().connection());
    } catch (SQLException e) {
      refuse(Refusal.EARLIER_FAILURE);
      throw e;
    }
    Journal journal = replayer.journal();
    List<Savepoint> live = journal.savepoints();
    int index = live.lastIndexOf(savepoint);
    if (index < 0) {
      journal.refuse(Refusal.SESSION_STATE);
      return;
    }
    live.subList(index + kept, live.size()).clear();
    journal.add(repeater -> change.apply(transaction.sql().connection()));
  }
}
