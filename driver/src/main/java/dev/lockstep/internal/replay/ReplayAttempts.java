package dev.lockstep.internal.replay;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The attempts to bring one transaction back to where it lost a deadlock.
 *
 * <p>Until the winner commits, the victim's reads still compare equal, and a replay would go on to
 * overwrite the winner's work with values computed from them. So each attempt first takes the locks
 * that the failed call wanted, which waits the winner out, and rolls back. Only then does it run
 * the journal for real.
 */
final class ReplayAttempts {

  private final Transaction transaction;
  private final Settings settings;
  private final Journal journal;
  private final PathMemory path;
  private final boolean countersMayMove;
  private CallRepeater repeater;
  private final Admission admission;
  private final @Nullable Call failed;
  private final Set<Shape> shapes;
  private @Nullable Call loser;
  private boolean tablesChecked;
  private @Nullable OvertakenKeys overtaken;
  private boolean indirectWrites;

  /** Whether only the server can say, at each rollback, that no trigger's write was kept. */
  private boolean hiddenWrites;

  private final Set<TableName> hiddenTables = new LinkedHashSet<>();
  private boolean rolledBack;

  /** The failed call is null if it was the commit. */
  ReplayAttempts(
      Journal journal,
      Settings settings,
      CallRepeater repeater,
      Admission admission,
      @Nullable Call failed,
      PathMemory path,
      boolean countersMayMove) {
    this.path = path;
    this.countersMayMove = countersMayMove;
    transaction = journal.transaction();
    this.journal = journal;
    this.settings = settings;
    this.repeater = repeater;
    this.admission = admission;
    this.failed = failed;
    loser = failed;
    shapes = new LinkedHashSet<>(journal.shapes());
    if (failed != null) {
      shapes.addAll(failed.shapes());
    }
  }

  /** Whether Lockstep has rolled the transaction back. */
  boolean rolledBack() {
    return rolledBack;
  }

  /** What the last attempt, which must have succeeded, let differ. */
  Leeway leeway() {
    return repeater.leeway();
  }

  /**
   * Makes one attempt. If it returns, the transaction stands as it did before the failed call.
   *
   * @param afterDeadlock false after a serialization failure, whose winner has committed already
   */
  void restore(int attempt, boolean afterDeadlock) throws SQLException, Refused {
    journal.beginReplay();
    // Work that the server has left standing is not touched until the tables have passed.
    if (transaction.dialect().undoneBy(Failure.DEADLOCK) == Undone.STATEMENT) {
      checkTables();
    }
    rollBack();
    admission.leave();
    if (!tablesChecked) {
      transaction.doom();
      checkTables();
      rollBack();
    }
    if (hiddenWrites && !transaction.guard().deadlockUndidAll()) {
      if (!transaction.catalog().reachesOnlyTransactional(hiddenTables)) {
        throw new Refused(Refusal.NOT_TRANSACTIONAL);
      }
      rollBack();
    }
    int pauses = afterDeadlock ? attempt : attempt - 1;
    if (pauses > 0) {
      transaction.sql().deadline().sleep(settings.retryPauseNanos(pauses), Replayer.ACTIVITY);
    }
    if (afterDeadlock && !journal.items().isEmpty()) {
      waitOutWinner();
    }
    if (overtaken != null && overtaken.check(transaction.sql())) {
      rollBack(); // Its reads must not start the transaction's snapshot.
    }
    admission.enter(Call.lockedBy(shapes));
    runJournal(true);
    loser = failed;
    transaction.sql().deadline().check(Replayer.ACTIVITY);
  }

  private void checkTables() throws SQLException, Refused {
    if (!tablesChecked) {
      Map<TableName, Undo> indirect =
          Eligibility.checkTables(shapes, transaction.catalog(), settings);
      SequenceUse sequences = new SequenceUse(transaction, indirect.keySet());
      List<Execution> executions = journal.executions();
      sequences.pinKeys(executions, journal.beforeLastDraw(), failed);
      sequences.checkKeyOrder(executions);
      sequences.checkDefaults(shapes);
      overtaken = new OvertakenKeys(executions, sequences);
      repeater =
          repeater.with(new Leeway(transaction, path, executions, countersMayMove ? failed : null));
      indirectWrites = !indirect.isEmpty();
      hiddenTables.addAll(indirect.keySet());
      hiddenTables.removeIf(table -> indirect.get(table) != Undo.HIDDEN);
      hiddenWrites = !hiddenTables.isEmpty();
      tablesChecked = true;
    }
  }

  private void rollBack() throws SQLException, Refused {
    rolledBack = true;
    transaction.rollBack();
    for (Journal.Item item : journal.preamble()) {
      item.replay(repeater);
    }
  }

  /**
   * The failed call alone usually wants the same locks as it did in its place. Where it may not,
   * and reads are at stake, the whole transaction is rehearsed.
   */
  private void waitOutWinner() throws SQLException, Refused {
    boolean hasReads =
        journal.shapes().stream().anyMatch(shape -> shape.returnsRows() || shape.readsOtherRows());
    if (hiddenWrites && !hasReads && (loser == null || !CallRepeater.canLockByReading(loser))) {
      return; // Nothing is at stake that is worth firing a trigger twice.
    } else if (loser != null && (!hasReads || standsAlone(loser))) {
      admission.enter(Call.lockedBy(shapes));
      boolean took = takeLocksOf(loser);
      endRehearsal();
      if (took) {
        return;
      }
    }
    if (hasReads) {
      admission.enter(Call.lockedBy(shapes));
      runJournal(false);
      takeLocksOf(failed);
      endRehearsal();
    }
  }

  private void endRehearsal() throws SQLException, Refused {
    if (hiddenWrites && !transaction.dialect().wouldUndoAll()) {
      throw new Refused(Refusal.NOT_TRANSACTIONAL);
    }
    rollBack();
  }

  /** Returns false if the call failed by its own fault, and so perhaps before it had to wait. */
  private boolean takeLocksOf(@Nullable Call call) throws SQLException {
    try {
      if (call != null && hiddenWrites && CallRepeater.canLockByReading(call)) {
        repeater.lockByReading(call);
      } else if (call != null) {
        repeater.takeLocksOf(call);
      } else {
        transaction.dialect().lockAsCommitWould();
      }
      return true;
    } catch (SQLException e) {
      Failure failure = transaction.dialect().classify(e);
      // A conflict means that the winner has committed.
      if (failure != Failure.ORDINARY && failure != Failure.CONFLICT) {
        throw e;
      }
      return failure == Failure.CONFLICT;
    }
  }

  /** Whether the rows that the call locks do not depend on the journal's writes. */
  private boolean standsAlone(Call call) {
    for (Shape shape : call.shapes()) {
      Target target = shape.target();
      if (indirectWrites
          || target == null
          || shape.readsOtherRows()
          || journal.shapes().stream().anyMatch(earlier -> mayChangeRowsOf(earlier, target))) {
        return false;
      }
    }
    return true;
  }

  private static boolean mayChangeRowsOf(Shape earlier, Target target) {
    Condition where = target.where();
    if (earlier.written().stream()
        .noneMatch(table -> table.simpleName().equals(target.table().simpleName()))) {
      return false;
    }
    Target other = earlier.target();
    if (other == null || target.limited()) {
      return true;
    }
    return where != null
        && (earlier.kind() != Shape.Kind.UPDATE
            || !Collections.disjoint(other.assignments().keySet(), where.columns()));
  }

  private void runJournal(boolean forReal) throws SQLException, Refused {
    List<Journal.Item> items = journal.items();
    leeway().restart();
    try {
      for (Journal.Item item : items) {
        if (forReal && item instanceof Execution) {
          // As given it would draw keys, and currval would no longer be its rows'.
          loser = ((Execution) item).toReplay();
        }
        item.replay(repeater);
      }
      journal.checkRecording();
      if (forReal) {
        journal.takeOver();
      }
    } finally {
      for (Journal.Item item : items) {
        item.discard();
      }
    }
  }
}
