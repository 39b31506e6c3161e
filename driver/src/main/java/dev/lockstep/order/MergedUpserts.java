package dev.lockstep.order;

import dev.lockstep.key.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arranges upserts for pgjdbc's {@code reWriteBatchedInserts}, which merges neighbours into one
 * statement. PostgreSQL refuses a statement that holds a key twice, and sorting makes repeats
 * neighbours.
 */
final class MergedUpserts {
  /** Every version of pgjdbc merges aligned blocks of at least this many, parameters allowing. */
  private static final int BLOCK = 128;

  private MergedUpserts() {}

  /**
   * Sends each key's first entry in one piece, which takes every lock in order, its second in the
   * next, and so on. Returns null if the caller's own order puts a key twice in one statement: then
   * the caller must see what the vendor's driver makes of it.
   */
  static @Nullable Arrangement of(KeyOrder order, int parametersPerEntry) {
    int[] sorted = order.rows();
    int block =
        Integer.highestOneBit(
            Math.min(BLOCK, Math.max(1, Short.MAX_VALUE / Math.max(1, parametersPerEntry))));
    List<List<Integer>> waves = new ArrayList<>();
    int wave = 0;
    for (int i = 0; i < sorted.length; i++) {
      wave = i > 0 && order.tie(sorted[i - 1], sorted[i]) ? wave + 1 : 0;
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
    List<int[]> pieces = new ArrayList<>();
    waves.forEach(rows -> pieces.add(rows.stream().mapToInt(Integer::intValue).toArray()));
    return new Arrangement(pieces, Arrangement.allSent(sorted.length));
  }

  /** The first entry of this one's statement: full blocks, then falling powers of two. */
  private static int blockOf(int entry, int count, int block) {
    int size = Math.min(block, Integer.highestOneBit(entry ^ count));
    return entry - entry % size;
  }
}
