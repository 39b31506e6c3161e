package dev.lockstep.internal.gate;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.internal.transaction.Listener;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Closes and opens the automatic gates of one database. A gate opens when next looked at. */
final class StormDetector {
  private static final int MAX_DATABASES = 1_000;
  private static final int MAX_TABLES = 4_000;

  /** Each table of a closed gate costs its transactions one advisory lock. */
  private static final int MAX_TABLES_PER_GATE = 16;

  private static final int TRIAL_WIDTH = 2;
  private static final long FIRST_DURATION = TimeUnit.SECONDS.toNanos(5);
  private static final long MAX_DURATION = TimeUnit.MINUTES.toNanos(10);

  /** A table joins a storm at a quarter of the share that starts one; a busier one stays open. */
  private static final int JOIN_LEEWAY = 4;

  private static final Cache<String, StormDetector> databases =
      Caffeine.newBuilder().maximumSize(MAX_DATABASES).executor(Runnable::run).build();

  private final Cache<String, TableActivity> tables =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();
  private final ReentrantLock lock = new ReentrantLock();
  private final LongSupplier clock;

  StormDetector(LongSupplier clock) {
    this.clock = clock;
  }

  static StormDetector of(String server) {
    return databases.get(server, unused -> new StormDetector(System::nanoTime));
  }

  /** Pools with different settings may give one table different gates. */
  TableActivity activity(String table, @Nullable String gate) {
    return tables.get(
        gate == null ? table : table + '\0' + gate, unused -> new TableActivity(table, gate));
  }

  /** The table's gate if it is closed now, and otherwise null. */
  @Nullable ClosedGate closedGate(TableActivity table, Listener listener) {
    ClosedGate closed = table.closed;
    if (closed == null || !closed.isOver(clock.getAsLong())) {
      return closed;
    }
    lock.lock();
    try {
      if (closed.equals(table.closed)) {
        open(closed, listener);
      }
      return table.closed;
    } finally {
      lock.unlock();
    }
  }

  /** How many transactions may hold the table's lock at once. */
  int width(TableActivity table) {
    ClosedGate closed = table.closed;
    if (!table.isAuto()) {
      return 1;
    } else if (closed == null) {
      return Integer.MAX_VALUE;
    }
    return closed.onTrial(clock.getAsLong()) ? TRIAL_WIDTH : 1;
  }

  /** The table's closed gate if it is on trial, and otherwise null. */
  @Nullable ClosedGate trial(TableActivity table) {
    ClosedGate closed = table.closed;
    return closed != null && closed.onTrial(clock.getAsLong()) ? closed : null;
  }

  /** Notes a transaction that has come through the trial with no deadlock. */
  void passed(ClosedGate trial) {
    trial.passed(clock.getAsLong());
  }

  /** Whether the holder of the table's lock should let earlier transactions finish first. */
  boolean isDraining(TableActivity table) {
    ClosedGate closed = table.closed;
    return closed != null && closed.isDraining(clock.getAsLong());
  }

  /** Notes a deadlock, lost by a transaction that had locked these tables or wanted to. */
  void deadlocked(Collection<TableActivity> victim, Listener listener) {
    lock.lock();
    try {
      long now = clock.getAsLong();
      Set<TableActivity> members = new LinkedHashSet<>();
      boolean storm = false;
      for (TableActivity table : victim) {
        ClosedGate closed = closedGate(table, listener);
        table.deadlocked(now);
        storm |= closed != null || (table.isAuto() && table.isStormy(now, 1));
        if (closed != null) {
          members.addAll(closed.tables);
        }
      }
      for (TableActivity table : victim) {
        if (members.size() < MAX_TABLES_PER_GATE && table.isStormy(now, JOIN_LEEWAY)) {
          members.add(table);
        }
      }
      if (storm) {
        close(new ArrayList<>(members), now, listener);
      }
    } finally {
      lock.unlock();
    }
  }

  private void close(List<TableActivity> members, long now, Listener listener) {
    long duration = FIRST_DURATION;
    long left = 0;
    for (TableActivity table : members) {
      ClosedGate last = table.closed != null ? table.closed : table.previous;
      if (last != null && !last.onTrial(now)) {
        duration = Math.max(duration, last.duration);
        // A server may resolve just one deadlock a second, and no trial may start meanwhile.
        left =
            Math.max(left, Math.max(last.until - now, last.hasStragglers() ? ClosedGate.DRAIN : 0));
      } else if (last != null && (table.closed != null || last.isRecent(now))) {
        duration = Math.max(duration, Math.min(MAX_DURATION, 2 * last.duration));
      }
    }
    members.sort(Comparator.comparing(table -> table.table));
    ClosedGate closed =
        new ClosedGate(List.copyOf(members), duration, now + (left > 0 ? left : duration), now);
    boolean grew = false;
    for (TableActivity table : members) {
      if (table.closed == null && table.isAuto()) {
        grew = true;
        listener.gateChanged(table.table, true);
      }
      table.closed = closed;
    }
    if (grew) {
      GateLog.closed(closed.tables);
    }
  }

  private static void open(ClosedGate closed, Listener listener) {
    for (TableActivity table : closed.tables) {
      table.closed = null;
      table.previous = closed;
      table.forgetDeadlocks();
      if (table.isAuto()) {
        listener.gateChanged(table.table, false);
      }
    }
    GateLog.opened(closed.tables);
  }
}
