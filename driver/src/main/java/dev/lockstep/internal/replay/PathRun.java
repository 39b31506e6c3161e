package dev.lockstep.internal.replay;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.PathId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One transaction as a run of its code path. It tells the path's memory what the transaction does,
 * and after a replay that let a counter move, sees that nothing comes to rely on the old value.
 */
final class PathRun {
  /** Later locking statements are not noted; a read after one is still caught as it comes. */
  private static final int MAX_LOCKS = 16;

  private final List<Long> locks = new ArrayList<>();
  private @Nullable PathMemory path;
  private @Nullable Leeway moved;
  private @Nullable SQLException deadlock;

  void begin() {
    locks.clear();
    path = null;
    forgetMove();
  }

  /** A transaction that has named no table has a memory that nobody shares. */
  PathMemory path() {
    return path != null ? path : new PathMemory();
  }

  boolean mayHaveCounters() {
    return path != null && path.mayHaveCounters();
  }

  void committed() {
    if (path != null) {
      path.committed();
    }
  }

  /** Notes a replay, after this deadlock, in which a counter had moved. */
  void moved(Leeway leeway, SQLException healed) {
    moved = leeway;
    deadlock = healed;
  }

  boolean hasMoved() {
    return moved != null;
  }

  /** The deadlock after which a counter had moved; null if none has. */
  @Nullable SQLException healedDeadlock() {
    return deadlock;
  }

  /** Only for when the work that followed the move has surely been undone. */
  void forgetMove() {
    moved = null;
    deadlock = null;
  }

  /** Notes a call that is about to be sent. Returns the deadlock that it brings back, or null. */
  @Nullable SQLException before(Call call, @Nullable PathId id, boolean autoCommit)
      throws SQLException {
    path = path == null && id != null ? PathMemory.of(id) : path;
    if (path == null || autoCommit || call.count() == 0) {
      return null;
    } else if (call.is(Call.Flag.OPAQUE) || call.is(Call.Flag.UPDATABLE)) {
      return beforeUnseenWork();
    }
    boolean reads = false;
    for (Shape shape : call.shapes()) {
      path.note(shape, call);
      if (readsPlainly(shape)) {
        reads = true;
        path.readAfter(locks);
      }
      if (shape.mayLock() && locks.size() < MAX_LOCKS && !locks.contains(shape.pattern())) {
        locks.add(shape.pattern());
      }
    }
    return moved == null || (moved.stillHolds() && !(reads && moved.movesSnapshot()))
        ? null
        : deadlock;
  }

  /** Whether it may show rows that it does not lock. */
  static boolean readsPlainly(Shape shape) {
    return shape.kind() == Shape.Kind.SELECT
        && !shape.tables().isEmpty()
        && (!shape.mayLock() || shape.unconfirmed().readsOtherRows);
  }

  /** Like {@link #before}, for work that Lockstep cannot see. */
  @Nullable SQLException beforeUnseenWork() {
    if (path != null) {
      path.didUnknownWork();
    }
    return deadlock;
  }
}
