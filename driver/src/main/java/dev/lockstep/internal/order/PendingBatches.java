package dev.lockstep.internal.order;

import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Batch;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.HeldLocks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The batches that the transaction has filled and not yet run, in the order it began them.
 * MyBatis-Plus starts a new one whenever a null field changes the SQL, and runs them all at the
 * end.
 *
 * <p>A batch that is filled may never be sent, or not before its thread has waited for other work.
 * So its rows are locked ahead only where MyBatis has filled it and is now flushing.
 */
public final class PendingBatches {
  /** Past this many, later batches are ordered one by one. */
  private static final int MAX_BATCHES = 10_000;

  /** One batch's place among them, and whether it may be locked along with an earlier one. */
  private static final class Place {
    final long number;
    final boolean follows;

    Place(long number, boolean follows) {
      this.number = number;
      this.follows = follows;
    }
  }

  private final Map<Batch, Place> batches = new LinkedHashMap<>();
  private long begun;

  /** The number of the batch that is being run. A flush goes on only to later ones. */
  private long running;

  /** The call that has just failed. In a replay, no earlier call may take its followers. */
  @Nullable Call failed;

  /** Notes a batch's first entry, on the thread that adds it. */
  public void add(Batch batch) {
    if (batches.size() < MAX_BATCHES) {
      // The first follows no other, so a lone batch is spared the look at the stack.
      batches.put(batch, new Place(++begun, !batches.isEmpty() && MyBatisFlush.isFilling()));
    }
  }

  public void remove(Batch batch) {
    Place place = batches.remove(batch);
    running = place == null ? Long.MAX_VALUE : place.number;
  }

  /** Leaves each batch to be ordered by itself. One from an ended transaction may never run. */
  public void clear() {
    batches.clear();
    failed = null;
  }

  /**
   * Finds the batches that form one run with the call, and returns their entries that no run has
   * locked yet. Returns none if no table is written twice, since sorting each batch then gives the
   * same order for less.
   */
  List<List<Entry>> followers(Call call, Writes writes, HeldLocks held) throws SQLException {
    Set<TableFacts> seen = new HashSet<>();
    if (batches.isEmpty()
        || (failed != null && !failed.equals(call))
        || !allLockable(call.shapes(), writes)) {
      return List.of();
    }
    call.shapes().forEach(shape -> seen.add(writes.facts(shape)));
    List<Batch> run = new ArrayList<>();
    boolean repeated = false;
    for (Map.Entry<Batch, Place> pending : batches.entrySet()) {
      Batch batch = pending.getKey();
      if (!pending.getValue().follows || pending.getValue().number < running) {
        continue;
      } else if (!batch.known() || !allLockable(batch.shapes(), writes)) {
        break;
      }
      run.add(batch);
      for (Shape shape : batch.shapes()) {
        repeated |= !seen.add(writes.facts(shape));
      }
    }
    List<List<Entry>> followers = new ArrayList<>();
    for (Batch batch : repeated && MyBatisFlush.isSending() ? run : List.<Batch>of()) {
      List<Entry> entries = held.notLockedAhead(batch.entries());
      if (!entries.isEmpty()) {
        followers.add(List.copyOf(entries));
      }
    }
    return followers;
  }

  private static boolean allLockable(Collection<Shape> shapes, Writes writes) throws SQLException {
    for (Shape shape : shapes) {
      if (writes.verdict(shape).unlockable != null) {
        return false;
      }
    }
    return true;
  }
}
