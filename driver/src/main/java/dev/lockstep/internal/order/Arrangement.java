package dev.lockstep.internal.order;

import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Which entries of a batch are sent, in what order and pieces, and whose count the others take. */
final class Arrangement {
  /** An entry that is sent. */
  static final int SENT = -1;

  /** A DELETE that repeats an earlier one, and so finds nothing. */
  static final int DELETED_ALREADY = -2;

  private final List<int[]> pieces;
  private final int[] fates;

  /**
   * Makes an arrangement.
   *
   * @param fates for each of the caller's entries, one of the constants, or the index of the sent
   *     entry whose count it takes
   */
  Arrangement(List<int[]> pieces, int[] fates) {
    this.pieces = pieces;
    this.fates = fates;
  }

  static Arrangement asGiven(int count) {
    int[] order = new int[count];
    Arrays.setAll(order, i -> i);
    return new Arrangement(List.of(order), allSent(count));
  }

  static int[] allSent(int count) {
    int[] fates = new int[count];
    Arrays.fill(fates, SENT);
    return fates;
  }

  List<int[]> pieces() {
    return pieces;
  }

  /** Returns this arrangement with no piece larger than this; zero means no limit. */
  Arrangement inPiecesOf(int size) {
    if (size == 0) {
      return this;
    }
    List<int[]> smaller = new ArrayList<>();
    for (int[] piece : pieces) {
      for (long from = 0; from < piece.length; from += size) {
        smaller.add(
            Arrays.copyOfRange(piece, (int) from, (int) Math.min(piece.length, from + size)));
      }
    }
    return new Arrangement(smaller, fates);
  }

  boolean isAsGiven() {
    int[] first = pieces.get(0);
    for (int i = 0; i < first.length; i++) {
      if (first[i] != i) {
        return false;
      }
    }
    return first.length == fates.length;
  }

  int collapsed() {
    return fates.length - pieces.stream().mapToInt(piece -> piece.length).sum();
  }

  /** Fills in the counts of the entries that were not sent, from those of the ones that were. */
  void complete(long[] counts) {
    // A driver that hides one count would have hidden them all.
    boolean hidden = counts[pieces.get(0)[0]] == Statement.SUCCESS_NO_INFO;
    for (int i = 0; i < fates.length; i++) {
      if (fates[i] == DELETED_ALREADY) {
        counts[i] = hidden ? Statement.SUCCESS_NO_INFO : 0;
      } else if (fates[i] != SENT) {
        counts[i] = counts[fates[i]];
      }
    }
  }
}
