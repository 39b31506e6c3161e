package dev.lockstep.gate;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.event.Observer;
import dev.lockstep.log.Log;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Closes and opens the automatic gates of one database. Time passes only when it is asked. */
final class Storms {
  private static final Log log = Log.of("gate");
  private static final int MAX_DATABASES = 1_000;
  private static final int MAX_TABLES = 4_000;

  /** Each table of a closure costs its transactions one advisory lock. */
  private static final int MAX_TABLES_PER_CLOSURE = 16;

  private static final long FIRST_DURATION = TimeUnit.SECONDS.toNanos(5);
  private static final long MAX_DURATION = TimeUnit.MINUTES.toNanos(10);

  /** A table joins a storm at a quarter of the share that starts one; a busier one stays open. */
  private static final int JOIN_LEEWAY = 4;

  private static final Cache<String, Storms> databases =
      Caffeine.newBuilder().maximumSize(MAX_DATABASES).executor(Runnable::run).build();

  private final Cache<String, Traffic> tables =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();
  private final ReentrantLock lock = new ReentrantLock();
  private final LongSupplier clock;

  Storms(LongSupplier clock) {
    this.clock = clock;
  }

  static Storms of(String server) {
    return databases.get(server, unused -> new Storms(System::nanoTime));
  }

  /** Pools with different settings may give one table different gates. */
  Traffic traffic(String table, @Nullable String gate) {
    return tables.get(
        gate == null ? table : table + '\0' + gate, unused -> new Traffic(table, gate));
  }

  /** The closure that holds the table now; null if its gate is open. */
  @Nullable Closure closure(Traffic table, Observer observer) {
    Closure closure = table.closure;
    if (closure == null || !closure.isOver(clock.getAsLong())) {
      return closure;
    }
    lock.lock();
    try {
      if (closure.equals(table.closure)) {
        open(closure, observer);
      }
      return table.closure;
    } finally {
      lock.unlock();
    }
  }

  /** Notes a deadlock, lost by a transaction that had locked these tables or wanted to. */
  void deadlocked(Collection<Traffic> victim, Observer observer) {
    lock.lock();
    try {
      long now = clock.getAsLong();
      Set<Traffic> members = new LinkedHashSet<>();
      boolean storm = false;
      for (Traffic table : victim) {
        Closure closure = closure(table, observer);
        table.deadlocked(now);
        storm |= closure != null || (table.isAuto() && table.isStormy(now, 1));
        if (closure != null) {
          members.addAll(closure.tables);
        }
      }
      for (Traffic table : victim) {
        if (members.size() < MAX_TABLES_PER_CLOSURE && table.isStormy(now, JOIN_LEEWAY)) {
          members.add(table);
        }
      }
      if (storm) {
        close(new ArrayList<>(members), now, observer);
      }
    } finally {
      lock.unlock();
    }
  }

  private void close(List<Traffic> members, long now, Observer observer) {
    long duration = FIRST_DURATION;
    long left = 0;
    for (Traffic table : members) {
      Closure last = table.closure != null ? table.closure : table.previous;
      if (last != null && !last.onTrial(now)) {
        duration = Math.max(duration, last.duration);
        left = Math.max(left, last.until - now);
      } else if (last != null && last.isRecent(now)) {
        duration = Math.max(duration, Math.min(MAX_DURATION, 2 * last.duration));
      }
    }
    members.sort(Comparator.comparing(table -> table.table));
    Closure closure =
        new Closure(List.copyOf(members), duration, now + (left > 0 ? left : duration), now);
    boolean grew = false;
    for (Traffic table : members) {
      if (table.closure == null && table.isAuto()) {
        grew = true;
        observer.gateChanged(table.table, true);
      }
      table.closure = closure;
    }
    if (grew) {
      log.warn(
          "A deadlock storm has closed the gate of "
              + names(closure)
              + ": transactions that lock them now take turns. To keep it closed, so that no storm is needed, set:"
              + lines(closure));
    }
  }

  private static void open(Closure closure, Observer observer) {
    for (Traffic table : closure.tables) {
      table.closure = null;
      table.previous = closure;
      table.calm();
      if (table.isAuto()) {
        observer.gateChanged(table.table, false);
      }
    }
    log.info(
        "The deadlock storm has passed, and the gate of "
            + names(closure)
            + " is open again. To keep it closed for good, set:"
            + lines(closure));
  }

  private static String names(Closure closure) {
    return closure.tables.stream().map(table -> table.table).collect(Collectors.joining(", "));
  }

  private static String lines(Closure closure) {
    return closure.tables.stream()
        .map(
            table ->
                "\n  " + Gate.settingLine(table.table, Gate.nameFor(closure.tables.get(0).table)))
        .collect(Collectors.joining());
  }
}
