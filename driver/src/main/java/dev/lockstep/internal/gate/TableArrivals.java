package dev.lockstep.internal.gate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The tables that one transaction has come to, each of which counts it until it ends. */
final class TableArrivals {
  private static final int MAX_TABLES = 256;

  /** The transaction at one table. */
  static final class Arrival {
    final TableActivity traffic;

    /** The transaction's generation when it last got by the table's gate, open or shut. */
    long generation = -1;

    private @Nullable AtomicInteger countedIn;

    private Arrival(TableActivity traffic) {
      this.traffic = traffic;
    }

    /** Counts the transaction as one that the table's gate knows nothing of. */
    void ungated() {
      countIn(traffic.ungated);
    }

    /** Counts it as one that has met the gate shut. */
    void gated() {
      countIn(traffic.gated);
    }

    private void countIn(@Nullable AtomicInteger counter) {
      if (counter != null) {
        counter.incrementAndGet();
      }
      if (countedIn != null) {
        countedIn.decrementAndGet();
      }
      countedIn = counter;
    }
  }

  private final Map<String, Arrival> byTable = new LinkedHashMap<>();

  @Nullable Arrival to(String table) {
    return byTable.get(table);
  }

  /** Returns null if the transaction has come to too many tables to keep track of another. */
  @Nullable Arrival add(TableActivity traffic) {
    if (byTable.size() == MAX_TABLES) {
      return null;
    }
    Arrival visit = new Arrival(traffic);
    byTable.put(traffic.table, visit);
    traffic.transactions.incrementAndGet();
    return visit;
  }

  /** The tables, in the order that the transaction came to them. */
  List<TableActivity> tables() {
    List<TableActivity> tables = new ArrayList<>();
    byTable.values().forEach(visit -> tables.add(visit.traffic));
    return tables;
  }

  void end() {
    if (!byTable.isEmpty()) {
      byTable.values().forEach(visit -> visit.countIn(null));
      byTable.clear();
    }
  }
}
