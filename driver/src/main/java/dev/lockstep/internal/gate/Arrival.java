package dev.lockstep.internal.gate;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One transaction at one table, which counts it until it ends. */
final class Arrival {
  final TableActivity table;

  /** The transaction's generation when it last got by the table's gate, open or closed. */
  long generation = -1;

  private @Nullable AtomicInteger countedIn;

  Arrival(TableActivity table) {
    this.table = table;
    table.transactions.incrementAndGet();
  }

  /** Moves the transaction to one of the table's counters, or with null out of them. */
  void countIn(@Nullable AtomicInteger counter) {
    if (counter != null) {
      counter.incrementAndGet();
    }
    if (countedIn != null) {
      countedIn.decrementAndGet();
    }
    countedIn = counter;
  }
}
