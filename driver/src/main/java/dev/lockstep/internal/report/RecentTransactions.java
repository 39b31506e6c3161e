package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.LockSequence;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One database's open transactions, and those that ended last: the winner of a deadlock may well
 * have committed by the time that the victim hears of it.
 */
final class RecentTransactions {
  private static final int MAX_OPEN = 5_000;
  private static final int MAX_ENDED = 256;

  private final Set<LockSequence> open = ConcurrentHashMap.newKeySet();
  private final AtomicReferenceArray<@Nullable LockSequence> ended =
      new AtomicReferenceArray<>(MAX_ENDED);
  private final AtomicInteger endings = new AtomicInteger();

  void began(LockSequence trail) {
    // Only connections that were dropped without being closed can fill it.
    if (open.size() >= MAX_OPEN) {
      open.clear();
    }
    open.add(trail);
  }

  void ended(LockSequence trail, long now) {
    trail.end(now);
    ended.set(Math.floorMod(endings.getAndIncrement(), MAX_ENDED), trail);
    open.remove(trail);
  }

  /** The other transactions that held locks at some time in this span, oldest first. */
  List<LockSequence> during(long from, long to, @Nullable LockSequence own) {
    Set<LockSequence> all = new HashSet<>(open);
    for (int i = 0; i < MAX_ENDED; i++) {
      LockSequence trail = ended.get(i);
      if (trail != null) {
        all.add(trail);
      }
    }
    return all.stream()
        .filter(trail -> !trail.equals(own) && trail.overlaps(from, to))
        .sorted(Comparator.comparingLong(trail -> trail.first().began - to))
        .collect(Collectors.toList());
  }
}
