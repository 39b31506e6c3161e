package dev.lockstep.internal.order;

import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Which entries of a batch are sent, in what order and chunks, and whose count the others take. */
final class Arrangement {
  /** An entry that is sent. */
  static final int SENT = -1;

  /** A DELETE that repeats an earlier one, and so finds nothing. */
  static final int DELETED_ALREADY = -2;

  final List<int[]> chunks;

  /** For each of the caller's entries: a constant, or the sent entry whose count it takes. */
  private final int[] fates;

  Arrangement(List<int[]> chunks, int[] fates) {
    this.chunks = chunks;
    this.fates = fates;
  }

  static Arrangement asGiven(int count) {
    return new Arrangement(List.of(IntStream.range(0, count).toArray()), allSent(count));
  }

  static int[] allSent(int count) {
    int[] fates = new int[count];
    Arrays.fill(fates, SENT);
    return fates;
  }

  /** Returns this arrangement with no chunk larger than this; zero means no limit. */
  Arrangement inChunksOf(int size) {
    if (size == 0) {
      return this;
    }
    List<int[]> smaller = new ArrayList<>();
    for (int[] chunk : chunks) {
      for (long from = 0; from < chunk.length; from += size) {
        smaller.add(
            Arrays.copyOfRange(chunk, (int) from, (int) Math.min(chunk.length, from + size)));
      }
    }
    return new Arrangement(smaller, fates);
  }

  boolean isAsGiven() {
    int[] first = chunks.get(0);
    boolean asGiven = first.length == fates.length;
    for (int i = 0; asGiven && i < first.length; i++) {
      asGiven = first[i] == i;
    }
    return asGiven;
  }

  int collapsed() {
    int collapsed = fates.length;
    for (int[] chunk : chunks) {
      collapsed -= chunk.length;
    }
    return collapsed;
  }

  /** The counts if each entry that was sent has found its row. */
  long[] countsOfOne() {
    long[] counts = new long[fates.length];
    Arrays.fill(counts, 1);
    complete(counts);
    return counts;
  }

  /** Fills in the counts of the entries that were not sent, from those of the ones that were. */
  void complete(long[] counts) {
    // A driver that hides one count would have hidden them all.
    boolean hidden = counts[chunks.get(0)[0]] == Statement.SUCCESS_NO_INFO;
    for (int i = 0; i < fates.length; i++) {
      if (fates[i] == DELETED_ALREADY) {
        counts[i] = hidden ? Statement.SUCCESS_NO_INFO : 0;
      } else if (fates[i] != SENT) {
        counts[i] = counts[fates[i]];
      }
    }
  }
}
