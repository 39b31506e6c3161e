package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one table's batches arrive, across the process.
 *
 * <p>An application that always writes in one order, whichever it is, cannot deadlock on the table.
 * If it cuts its writes into several batches, rearranging each of them takes that away. So a
 * table's batches are left as they come if they all agree on an order, and rearranging them has
 * caused a deadlock. The first batch that disagrees ends that, and so do deadlocks that come all
 * the same.
 *
 * <p>A batch that has run holds the same rows in any order. So its order can matter only to a
 * deadlock in which it is waiting: one that it loses, or that another write loses over one of its
 * rows while it runs.
 */
final class GivenOrder {
  private static final int MAX_TABLES = 4_096;
  private static final int MAX_BATCHES = 32;

  /** About how many keys of a batch are kept. They are chosen by hash, so samples overlap. */
  private static final int MAX_KEYS = 64;

  /** Fewer pairs of keys than this may well come twice in one order by chance. */
  private static final int ENOUGH_PAIRS = 4;

  /**
   * What it takes to stop rearranging, or to start again. A deadlock counts one. If the loser had
   * locked no other table, the cycle lay among these rows, and it counts this much.
   */
  private static final int PROOF = 3;

  private static final BoundedCache<List<String>, GivenOrder> tables =
      new BoundedCache<>(MAX_TABLES);

  private final Deque<Sample> recent = new ArrayDeque<>();
  private boolean fixed;
  private List<Column> key = List.of();

  /** The deadlocks that count against the present choice. */
  private int evidence;

  /** Doubles whenever leaving the batches alone has not helped. */
  private int needed = PROOF;

  /** Whether the only evidence is that every batch descends. */
  private boolean byDirection;

  static GivenOrder of(String server, TableName table) {
    List<String> key = List.of(server, table.simpleName());
    GivenOrder known = tables.get(key);
    return known != null ? known : tables.add(key, new GivenOrder());
  }

  /** Notes a deadlock that a lone write has lost, which began at this {@link System#nanoTime}. */
  static void lostBy(BoundStatement write, String server, long start, boolean onlyTable) {
    GivenOrder order = tables.get(List.of(server, write.target().table().simpleName()));
    if (order != null) {
      List<Column> key = order.key();
      List<Operand> operands = KeyOperands.fixedBy(write.target().where(), KeyOperands.names(key));
      if (operands != null) {
        order.lostOver(KeyOrder.hash(Key.of(write, operands), key), start, onlyTable);
      }
    }
  }

  private synchronized List<Column> key() {
    return key;
  }

  /** Whether batches are to be left as they come. */
  synchronized boolean isFixed() {
    return fixed;
  }

  /** Notes a batch, by the hashes of its keys as they were given. Null if they are all one. */
  @Nullable Sample arrived(List<Column> key, long[] keys, boolean ascending, boolean descending) {
    if (ascending && Arrays.stream(keys).allMatch(each -> each == keys[0])) {
      return null;
    }
    Sample sample = new Sample(keys, ascending, descending);
    synchronized (this) {
      this.key = key;
      if (fixed
          && ((byDirection && !descending)
              || recent.stream().anyMatch(other -> sample.agreement(other) < 0))) {
        fixed = false;
        evidence = 0;
      }
      sample.leftAlone = fixed;
      if (recent.size() == MAX_BATCHES) {
        recent.removeFirst();
      }
      recent.addLast(sample);
    }
    return sample;
  }

  synchronized void lostOver(long row, long start, boolean onlyTable) {
    if (recent.stream()
        .anyMatch(sample -> sample.isRearranged() && sample.ranSince(start) && sample.has(row))) {
      blameRearranging(onlyTable);
    }
  }

  private synchronized void lost(Sample batch, boolean onlyTable) {
    if (batch.isRearranged()) {
      blameRearranging(onlyTable);
    } else if (fixed && batch.leftAlone && ++evidence >= PROOF) {
      fixed = false;
      evidence = 0;
      needed = (int) Math.min(Integer.MAX_VALUE, 2L * needed);
    }
  }

  private void blameRearranging(boolean onlyTable) {
    if (fixed) {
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
    if (!byDirection
        || (samples.size() > 1 && samples.stream().allMatch(sample -> sample.descending))) {
      evidence += onlyTable ? PROOF : 1;
      fixed = evidence >= needed;
      evidence = fixed ? 0 : evidence;
    }
  }

  private static int indexOf(int key, int[] keys, int count) {
    for (int i = 0; i < count; i++) {
      if (keys[i] == key) {
        return i;
      }
    }
    return -1;
  }

  /** One batch's keys, in the order given. */
  final class Sample {
    private final boolean ascending;
    private final boolean descending;
    private final int[] keys;
    private boolean leftAlone;
    private volatile boolean running;
    private volatile long end = System.nanoTime();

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

    void starts() {
      running = true;
    }

    void ends() {
      end = System.nanoTime();
      running = false;
    }

    void lostDeadlock(boolean onlyTable) {
      lost(this, onlyTable);
    }

    private boolean isRearranged() {
      return !ascending && !leftAlone;
    }

    private boolean ranSince(long time) {
      return running || end - time > 0;
    }

    private boolean has(long row) {
      return indexOf((int) (row >>> 32), keys, keys.length) >= 0;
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
  }
}
