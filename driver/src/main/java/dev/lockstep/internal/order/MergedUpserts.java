package dev.lockstep.internal.order;

import dev.lockstep.internal.locking.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arranges upserts for a driver that merges neighbours into one statement, as pgjdbc can. The
 * server refuses a statement that holds a key twice, and sorting makes repeats neighbours.
 */
final class MergedUpserts {
  private MergedUpserts() {}

  /**
   * Sends each key's first entry in one chunk, which takes every lock in order, its second in the
   * next, and so on. Returns null if the caller's order puts a key twice in one statement: then the
   * caller must see what the vendor's driver makes of it.
   *
   * @param block the most entries that the driver merges
   * @param takesRepeats whether one statement may hold a key twice, as with DO NOTHING
   */
  static @Nullable Arrangement of(KeyOrder order, int block, boolean takesRepeats) {
    int[] sorted = order.rows;
    List<List<Integer>> rounds = new ArrayList<>();
    int round = 0;
    for (int i = 0; i < sorted.length; i++) {
      round = i > 0 && !takesRepeats && order.tie(sorted[i - 1], sorted[i]) ? round + 1 : 0;
      if (round > 0
          && blockOf(sorted[i - 1], sorted.length, block)
              == blockOf(sorted[i], sorted.length, block)) {
        return null;
      }
      if (round == rounds.size()) {
        rounds.add(new ArrayList<>());
      }
      rounds.get(round).add(sorted[i]);
    }
    // The last of an odd number is merged with nothing, so the caller is told its true count.
    int lone = sorted.length % 2 == 1 ? sorted.length - 1 : -1;
    List<int[]> chunks = new ArrayList<>();
    for (List<Integer> entries : rounds) {
      int at = entries.indexOf(lone);
      if (at >= 0) {
        add(entries.subList(0, at), chunks);
        add(List.of(lone), chunks);
      }
      add(entries.subList(at + 1, entries.size()), chunks);
    }
    return rounds.size() == 1 && order.isAscending()
        ? Arrangement.asGiven(sorted.length)
        : new Arrangement(chunks, Arrangement.allSent(sorted.length));
  }

  private static void add(List<Integer> entries, List<int[]> chunks) {
    if (!entries.isEmpty()) {
      chunks.add(entries.stream().mapToInt(Integer::intValue).toArray());
    }
  }

  /** The first entry of this one's statement: full blocks, then falling powers of two. */
  private static int blockOf(int entry, int count, int block) {
    int size = Math.min(block, Integer.highestOneBit(entry ^ count));
    return entry - entry % size;
  }
}
