package dev.lockstep.internal.contention;

import dev.lockstep.internal.sql.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The transactions that have run between two calls of one that holds locks. Those whose rows it
 * goes on to lock may be its kind's {@link InnerWork}.
 */
final class Pauses {
  /** With more transactions open than this, only a share of those that end are looked at. */
  private static final int MAX_OPEN = 64;

  /** Work that is waited for is among the last to end, so the earliest is forgotten. */
  private static final int MAX_KEPT = 16;

  /** Each is compared with so many later locks. */
  private static final int CHECKS = 4;

  /** A small one that was waited for is compared with more. */
  private static final int MANY_CHECKS = 64;

  private static final int SMALL_BYTES = 4 << 10;

  private static final class Inner {
    final TransactionRecord record;
    final long ended = System.nanoTime();
    final boolean waitedFor;
    int checksLeft;

    Inner(TransactionRecord record, boolean waitedFor) {
      this.record = record;
      this.waitedFor = waitedFor;
      checksLeft = waitedFor && record.bytes() <= SMALL_BYTES ? MANY_CHECKS : CHECKS;
    }
  }

  private final TransactionRecord outer;
  private final Deque<Inner> kept = new ArrayDeque<>();

  Pauses(TransactionRecord outer) {
    this.outer = outer;
  }

  /**
   * Tells the open transactions of one that is ending, and that took its first lock at this time.
   */
  static void ended(TransactionRecord inner, long firstLock, Set<TransactionRecord> open) {
    int size = open.size();
    if (size < 2 || ThreadLocalRandom.current().nextInt(size) >= MAX_OPEN) {
      return;
    }
    for (TransactionRecord outer : open) {
      if (outer.equals(inner) || !outer.hasLocked()) {
        continue;
      }
      if (outer.isOnThreadOf(inner)) {
        outer.kind.innerWork.note(tables(outer.statements()), tables(inner.statements()), true);
      } else if (isIdle(outer, firstLock)) {
        // Another caller of the same method is there by chance, whatever this one waits for.
        boolean peer = outer.kind.equals(inner.kind) && !outer.kind.method.isEmpty();
        outer.pauses().add(new Inner(inner, !peer && isWaiting(outer)));
      }
    }
  }

  private synchronized void add(Inner inner) {
    kept.addLast(inner);
    int bytes = kept.stream().mapToInt(each -> each.record.bytes()).sum();
    while (kept.size() > MAX_KEPT
        || (kept.size() > 1 && bytes > TransactionRecord.ORDINARY_BYTES)) {
      bytes -= kept.removeFirst().record.bytes();
    }
  }

  /** Looks whether the latest call locks a row that was locked in one of the pauses. */
  void check() {
    List<RecordedStatement> call = outer.currentCall();
    // Where the cure has left a row free, chance would sooner or later put an end to it.
    if (call.isEmpty()
        || !call.get(0).locksOldRows()
        || outer.orderedUnaided.contains(call.get(0).tableName())) {
      return;
    }
    List<Inner> due;
    synchronized (this) {
      due = new ArrayList<>(kept);
      kept.removeIf(inner -> --inner.checksLeft == 0);
    }
    RecordedStatement own = call.get(0);
    Predicate<RecordedStatement> sameRow = due.isEmpty() ? none -> false : needsRowOf(own);
    for (Inner inner : due) {
      List<RecordedStatement> locks = inner.record.statements();
      // On a busy table some row is always being written by another column.
      locks.removeIf(lock -> !sameRow.test(lock) && !(inner.waitedFor && mayBeSameRow(own, lock)));
      if (!locks.isEmpty()) {
        List<RecordedStatement> before = outer.statements();
        before.removeIf(statement -> statement.began == 0 || statement.began - inner.ended > 0);
        outer.kind.innerWork.note(tables(before), tables(locks), inner.waitedFor);
      }
    }
  }

  private static boolean isIdle(TransactionRecord record, long since) {
    return !record.inCall && !record.waiting && since - record.lastActive > 0;
  }

  /** Whether its thread waits for another, as for a future. A sleep or a socket shows nothing. */
  static boolean isWaiting(TransactionRecord record) {
    Thread thread = record.thread;
    return thread != null
        && (thread.getState() == Thread.State.WAITING || LockSupport.getBlocker(thread) != null);
  }

  /** Tells the statements that name one of this one's rows, or insert a child of one. */
  static Predicate<RecordedStatement> needsRowOf(RecordedStatement own) {
    Set<String> rows = new HashSet<>(own.identity().isEmpty() ? List.of() : own.rowNames());
    Set<String> keys = keysOf(own);
    return other ->
        other.locks(own.tableName())
            ? other.locksOldRows() && !Collections.disjoint(rows, other.rowNames())
            : other.inserts() && !Collections.disjoint(keys, other.spelledValues());
  }

  /** Whether the other locks rows of the same table, by names that cannot be compared. */
  static boolean mayBeSameRow(RecordedStatement own, RecordedStatement other) {
    return other.locksOldRows()
        && other.locks(own.tableName())
        && (own.identity().isEmpty() || !own.identity().equals(other.identity()));
  }

  static Set<String> keysOf(RecordedStatement statement) {
    return statement.inserts()
        ? statement.spelledValues()
        : statement.spelledValues(statement.identity());
  }

  static List<TableName> tables(List<RecordedStatement> statements) {
    return statements.stream()
        .flatMap(statement -> statement.locked.stream())
        .distinct()
        .collect(Collectors.toList());
  }
}
