package dev.lockstep.internal.diagnosis;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Remembers which table was locked before which in one database, and finds the reverse. */
public final class LockOrders {
  /** Past this many, new pairs are not remembered. */
  private static final int MAX_PAIRS = 2_000;

  /** The first time that one table was locked after another. */
  public static final class Pair {
    public final String earlier;
    public final String later;
    public final String site = CallSite.here(3);

    /** The table at whose gate that transaction would wait; null if none. */
    public final @Nullable String gateTable;

    private Pair(String earlier, String later, LockSequence sequence) {
      this.earlier = earlier;
      this.later = later;
      gateTable = sequence.first.statement.gateTable();
    }
  }

  /** By the earlier table and then the later, so that a look-up makes no key. */
  private final Map<String, Map<String, Pair>> pairs = new ConcurrentHashMap<>();

  private final AtomicInteger size = new AtomicInteger();

  /**
   * Notes a sequence's newest step. The tables of one statement are in no known order.
   *
   * @param reversed is given a known pair, and then a new one that reverses it
   */
  public void note(
      LockSequence sequence, StatementSummary newest, BiConsumer<Pair, Pair> reversed) {
    for (int i = 0; i < newest.tables.size(); i++) {
      String later = newest.tables.get(i);
      LockSequence.Item step = sequence.lockedBefore(later, newest) ? null : sequence.first;
      for (; step != null && step.next != null; step = step.next) {
        for (int j = 0; j < step.statement.tables.size(); j++) {
          String earlier = step.statement.tables.get(j);
          if (find(earlier, later) == null && size.get() < MAX_PAIRS) {
            add(new Pair(earlier, later, sequence), reversed);
          }
        }
      }
    }
  }

  private void add(Pair pair, BiConsumer<Pair, Pair> reversed) {
    Map<String, Pair> byLater =
        pairs.computeIfAbsent(pair.earlier, unused -> new ConcurrentHashMap<>());
    if (byLater.putIfAbsent(pair.later, pair) == null) {
      size.incrementAndGet();
    }
    Pair known = find(pair.later, pair.earlier);
    if (known != null) {
      reversed.accept(known, pair);
    }
  }

  private @Nullable Pair find(String first, String second) {
    return pairs.getOrDefault(first, Map.of()).get(second);
  }
}
