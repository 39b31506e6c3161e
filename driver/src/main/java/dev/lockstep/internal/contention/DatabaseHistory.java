package dev.lockstep.internal.contention;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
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
 * What this process's transactions have locked in one database. It keeps the open ones and those
 * that ended last: the winner of a deadlock may have committed by the time that the victim fails.
 */
public final class DatabaseHistory {
  public static final int MAX_DATABASES = 256;
  private static final int MAX_OPEN = 5_000;
  private static final int MAX_ENDED = 256;

  private static final Cache<String, DatabaseHistory> databases =
      Caffeine.newBuilder().maximumSize(MAX_DATABASES).executor(Runnable::run).build();

  public final LockOrders lockOrders = new LockOrders();
  private final Set<LockSequence> open = ConcurrentHashMap.newKeySet();
  private final AtomicReferenceArray<@Nullable LockSequence> ended =
      new AtomicReferenceArray<>(MAX_ENDED);
  private final AtomicInteger endings = new AtomicInteger();

  public static DatabaseHistory of(String server) {
    return databases.get(server, unused -> new DatabaseHistory());
  }

  public void began(LockSequence sequence) {
    // Only connections that were dropped without being closed can fill it.
    if (open.size() >= MAX_OPEN) {
      open.clear();
    }
    open.add(sequence);
  }

  public void ended(LockSequence sequence, long now) {
    sequence.end(now);
    ended.set(Math.floorMod(endings.getAndIncrement(), MAX_ENDED), sequence);
    open.remove(sequence);
  }

  /** The other transactions that held locks at some time in this span, oldest first. */
  public List<LockSequence> during(long from, long to, @Nullable LockSequence except) {
    Set<LockSequence> all = new HashSet<>(open);
    for (int i = 0; i < MAX_ENDED; i++) {
      LockSequence sequence = ended.get(i);
      if (sequence != null) {
        all.add(sequence);
      }
    }
    return all.stream()
        .filter(sequence -> !sequence.equals(except) && sequence.overlaps(from, to))
        .sorted(Comparator.comparingLong(sequence -> sequence.first.began - to))
        .collect(Collectors.toList());
  }
}
