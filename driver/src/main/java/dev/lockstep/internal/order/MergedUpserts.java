package dev.lockstep.internal.order;

import dev.lockstep.internal.locking.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Arranges upserts for pgjdbc's {@code reWriteBatchedInserts}, which merges neighbours into one
 * statement. PostgreSQL refuses a statement that holds a key twice, and sorting makes repeats
 * neighbours.
 */
final class MergedUpserts {
  private MergedUpserts() {}

  /**
   * Sends each key's first entry in one piece, which takes every lock in order, its second in the
   * next, and so on. Returns null if the caller's own order puts a key twice in one statement: then
   * the caller must see what the vendor's driver makes of it.
   *
   * @param block the most entries that the driver merges
   * @param takesRepeats whether one statement may hold a key twice, as with DO NOTHING
   */
  static @Nullable Arrangement of(KeyOrder order, int block, boolean takesRepeats) {
    int[] sorted = order.rows();
    List<List<Integer>> waves = new ArrayList<>();
    int wave = 0;
    for (int i = 0; i < sorted.length; i++) {
      wave = i > 0 && !takesRepeats && order.tie(sorted[i - 1], sorted[i]) ? wave + 1 : 0;
      if (wave > 0
          && blockOf(sorted[i - 1], sorted.length, block)
              == blockOf(sorted[i], sorted.length, block)) {
        return null;
      }
      if (wave == waves.size()) {
        waves.add(new ArrayList<>());
      }
      waves.get(wave).add(sorted[i]);
    }
    // The last of an odd number is merged with nothing, so the caller is told its true count.
    int lone = sorted.length % 2 == 1 ? sorted.length - 1 : -1;
    List<int[]> pieces = new ArrayList<>();
    for (List<Integer> entries : waves) {
      int at = entries.indexOf(lone);
      if (at >= 0) {
        add(entries.subList(0, at), pieces);
        add(List.of(lone), pieces);
      }
      add(entries.subList(at + 1, entries.size()), pieces);
    }
    Arrangement arrangement = new Arrangement(pieces, Arrangement.allSent(sorted.length));
    boolean inOrder =
        waves.size() == 1 && IntStream.range(0, sorted.length).allMatch(i -> sorted[i] == i);
    return inOrder ? Arrangement.asGiven(sorted.length) : arrangement;
  }

  private static void add(List<Integer> entries, List<int[]> pieces) {
    if (!entries.isEmpty()) {
      pieces.add(entries.stream().mapToInt(Integer::intValue).toArray());
    }
  }

  /** The first entry of this one's statement: full blocks, then falling powers of two. */
  private static int blockOf(int entry, int count, int block) {
    int size = Math.min(block, Integer.highestOneBit(entry ^ count));
    return entry - entry % size;
  }
}
