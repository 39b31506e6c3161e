package dev.lockstep.internal.risk;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The risks in the transactions that it has been shown. Not for several threads at once. */
final class Analysis {
  static final int MAX_RISKS = 1_000;

  private final TableOrder tableOrder = new TableOrder();
  private final Mutexes mutexes = new Mutexes();
  private final Map<String, Risk> risks = new TreeMap<>();

  /** Returns the risks that are new. Being shown a transaction twice does no harm. */
  List<Risk> add(Recording recording, boolean committed) {
    List<Risk> fresh = new ArrayList<>();
    Consumer<Risk> found =
        risk -> {
          // What Lockstep has in fact ordered is no risk.
          if (risk.outcome == Forecast.Outcome.ORDERED && !recording.settings.observe()) {
            return;
          }
          if (risks.containsKey(risk.id)) {
            risks.merge(risk.id, risk, Risk::with);
          } else if (risks.size() < MAX_RISKS) {
            risks.put(risk.id, risk);
            fresh.add(risk);
          }
        };
    for (List<Step> steps : recording.transactions(committed)) {
      for (Locks locks : mutexes.locksOf(recording, steps)) {
        tableOrder.find(locks, found);
        RowOrder.find(locks, found);
        GapLock.find(locks, found);
        ParentUpgrade.find(locks, found);
      }
    }
    return fresh;
  }

  /** In the order of their ids. */
  List<Risk> risks() {
    return List.copyOf(risks.values());
  }
}
