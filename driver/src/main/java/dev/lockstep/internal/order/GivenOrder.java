package dev.lockstep.internal.order;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.internal.sql.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * The order in which one table's batches arrive, across the process.
 *
 * <p>An application that always writes in one order, whichever it is, cannot deadlock on the table.
 * If it cuts its writes into several batches, rearranging each of them takes that away. So once the
 * table has had a deadlock while its batches were rearranged, and they all agree on an order, they
 * are left as they come. The first batch that disagrees ends that.
 */
final class GivenOrder {
  private static final int MAX_TABLES = 1_000;
  private static final int MAX_BATCHES = 32;

  /** About how many keys of a batch are kept. They are chosen by hash, so samples overlap. */
  private static final int MAX_KEYS = 64;

  /** Fewer pairs of keys than this may well come twice in one order by chance. */
  private static final int ENOUGH_PAIRS = 4;

  private static final Cache<List<String>, GivenOrder> tables =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();

  private final Deque<Sample> recent = new ArrayDeque<>();
  private boolean fixed;

  /** Whether the only evidence is that every batch descends. */
  private boolean byDirection;

  static GivenOrder of(String server, TableName table) {
    return tables.get(List.of(server, table.simpleName()), unused -> new GivenOrder());
  }

  /** Notes a deadlock in a statement that locks the table. */
  static void deadlocked(String server, TableName table) {
    GivenOrder order = tables.getIfPresent(List.of(server, table.simpleName()));
    if (order != null) {
      order.deadlocked();
    }
  }

  /** Whether batches are to be left as they come. */
  synchronized boolean isFixed() {
    return fixed;
  }

  /** Notes a batch, by the hashes of its keys as they were given. */
  void arrived(long[] keys, boolean ascending, boolean descending) {
    Sample sample = new Sample(keys, ascending, descending);
    if (ascending && Arrays.stream(keys).allMatch(key -> key == keys[0])) {
      return;
    }
    synchronized (this) {
      if (fixed) {
        fixed =
            (descending || !byDirection)
                && recent.stream().allMatch(other -> sample.agreement(other) >= 0);
      }
      if (recent.size() == MAX_BATCHES) {
        recent.removeFirst();
      }
      recent.addLast(sample);
    }
  }

  synchronized void deadlocked() {
    if (fixed || recent.stream().allMatch(sample -> sample.ascending)) {
      return;
    }
    List<Sample> samples = new ArrayList<>(recent);
    int pairs = 0;
    for (int i = 0; i < samples.size(); i++) {
      for (int j = 0; j < i; j++) {
        int agreement = samples.get(i).agreement(samples.get(j));
        if (agreement < 0) {
          return;
        }
        pairs += agreement;
      }
    }
    byDirection = pairs < ENOUGH_PAIRS;
    fixed =
        !byDirection
            || (samples.size() > 1 && samples.stream().allMatch(sample -> sample.descending));
  }

  private static final class Sample {
    final boolean ascending;
    final boolean descending;
    private final int[] keys;

    Sample(long[] all, boolean ascending, boolean descending) {
      this.ascending = ascending;
      this.descending = descending;
      long mask =
          all.length <= MAX_KEYS ? 0 : 2L * Integer.highestOneBit(all.length / MAX_KEYS) - 1;
      int[] kept = new int[Math.min(all.length, MAX_KEYS)];
      int count = 0;
      for (int i = 0; i < all.length && count < kept.length; i++) {
        int key = (int) (all[i] >>> 32);
        if ((all[i] & mask) == 0 && indexOf(key, kept, count) < 0) {
          kept[count++] = key;
        }
      }
      keys = Arrays.copyOf(kept, count);
    }

    /** How many successive pairs of shared keys agree in order; negative if one does not. */
    int agreement(Sample other) {
      int shared = 0;
      int last = -1;
      for (int key : keys) {
        int place = indexOf(key, other.keys, other.keys.length);
        if (place >= 0 && place < last) {
          return -1;
        } else if (place >= 0) {
          last = place;
          shared++;
        }
      }
      // The application's retry of a batch shows nothing.
      return Arrays.equals(keys, other.keys) ? 0 : Math.max(0, shared - 1);
    }

    private static int indexOf(int key, int[] keys, int count) {
      for (int i = 0; i < count; i++) {
        if (keys[i] == key) {
          return i;
        }
      }
      return -1;
    }
  }
}
