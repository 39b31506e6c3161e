package dev.lockstep.internal.replay;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records one connection's calls as they pass, and heals their deadlocks. */
public final class Replay {
  /** Takes up a call again when fetching its rows has failed, long after it returned. */
  @FunctionalInterface
  public interface Fetches {
    boolean resume(CallDeadline deadline, Work<Boolean> replayer) throws SQLException;
  }

  /** A method of the connection that a replay may have to call again. */
  @FunctionalInterface
  public interface Change {
    void apply(Connection connection) throws SQLException;
  }

  /** What a call returned, and its place in the journal if it has one. */
  public static final class Outcome {
    public final Object result;
    public final @Nullable Execution execution;

    public Outcome(Object result, @Nullable Execution execution) {
      this.result = result;
      this.execution = execution;
    }
  }

  private final Context context;
  private final Stage next;
  private final Replayer replayer;
  private final SessionValues sessionValues = new SessionValues();

  public Replay(Context context, Stage next, Admission admission, Fetches fetches) {
    this.context = context;
    this.next = next;
    replayer = new Replayer(context, new CallRepeater(context, next), admission, fetches);
  }

  /** Starts a new journal. */
  public void begin() {
    replayer.begin();
    Settings settings = context.settings();
    if (settings.retryAttempts() == 0
        || (!settings.defaults().retry() && settings.overrides().isEmpty())) {
      refuse(Refusal.SWITCHED_OFF);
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

  /** Throws if Lockstep rolled back work that the application believes it still has. */
  public void checkNotLost() throws SQLException {
    replayer.checkNotLost();
  }

  /** Notes a full rollback by the application, after which it expects to have no work. */
  public void applicationRolledBack() {
    replayer.applicationRolledBack();
  }

  public Outcome run(Call call, Statement statement) throws SQLException {
    Journal journal = replayer.journal();
    // The value of a bare draw outlives a rollback, so it is neither run again nor in the way.
    boolean draw =
        call.isSingleStatement() && call.repeatable() && call.shapes().get(0).isSequenceDraw();
    Refusal refusal =
        draw || call.count() == 0 || !journal.recording() ? null : Eligibility.of(call, context);
    if (refusal != null) {
      journal.refuse(refusal);
    }
    sessionValues.note(call);
    if (sessionValues.usedBy(call)) {
      journal.refuse(Refusal.SESSION_STATE);
    }
    Object result;
    try {
      result = next.run(call, statement, true);
    } catch (SQLException e) {
      result = replayer.recover(e, call, null, () -> next.run(call, statement, false));
    } catch (RuntimeException | Error e) {
      journal.refuse(Refusal.EARLIER_FAILURE);
      throw e;
    }
    if (call.count() == 0 || context.transaction().autoCommit() || !journal.recording()) {
      return new Outcome(result, null);
    } else if (draw) {
      journal.drew(statement, context.dialect().streams(statement));
      return new Outcome(result, null);
    }
    call.release();
    LockedRows locked = LockedRows.of(call, statement, result, context);
    return new Outcome(result, journal.add(call, statement, locked));
  }

  /** Notes a failed fetch from a result set that no journal follows. */
  public void fetchFailed(SQLException failure, Call call) {
    replayer.unrecordedFetchFailed(failure, call);
  }

  public void commit() throws SQLException {
    checkNotLost();
    Connection connection = context.sql().connection();
    try {
      connection.commit();
    } catch (SQLException e) {
      replayer.recover(
          e,
          null,
          null,
          () -> {
            connection.commit();
            return true;
          });
    }
  }

  /** Sets a savepoint, unnamed if the name is absent. */
  public Savepoint setSavepoint(@Nullable String name, Work<Savepoint> set) throws SQLException {
    checkNotLost();
    context.transaction().touch();
    Savepoint vendors = noteFailure(set);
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
          context.transaction().partlyRolledBack();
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
                context.transaction().touch();
                change.apply(context.sql().connection());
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
    checkNotLost();
    noteFailure(
        () -> {
          change.apply(context.sql().connection());
          return true;
        });
    Journal journal = replayer.journal();
    List<Savepoint> live = journal.savepoints();
    int index = live.lastIndexOf(savepoint);
    if (index < 0) {
      journal.refuse(Refusal.SESSION_STATE);
      return;
    }
    live.subList(index + kept, live.size()).clear();
    journal.add(repeater -> change.apply(context.sql().connection()));
  }

  private <T> T noteFailure(Work<T> work) throws SQLException {
    try {
      return work.run();
    } catch (SQLException e) {
      refuse(Refusal.EARLIER_FAILURE);
      throw e;
    }
  }
}
