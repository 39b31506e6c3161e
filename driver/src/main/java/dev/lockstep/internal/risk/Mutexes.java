package dev.lockstep.internal.risk;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells a mutex from a row such as a customer's. Both are locked and not otherwise used, but all
 * transactions lock the same mutex.
 */
final class Mutexes {
  /** The most statements that are kept, to be analysed again if their mutex proves to be none. */
  private static final int MAX_KEPT = Recording.MAX_ROWS;

  private final Map<String, List<Row>> firstRows = new HashMap<>();
  private final Set<String> disproved = new HashSet<>();
  private final List<Locks> trusted = new ArrayList<>();
  private int kept;

  /**
   * Returns the locks of this transaction, and anew those of earlier ones whose mutex it disproves.
   */
  List<Locks> locksOf(Recording recording, List<Step> steps) {
    Locks locks = new Locks(recording, steps, disproved);
    int before = disproved.size();
    locks.guards.mutexRows.forEach(
        (table, rows) -> {
          if (!firstRows.computeIfAbsent(table, unused -> rows).equals(rows)) {
            disproved.add(table);
          }
        });
    if (disproved.size() > before) {
      List<Locks> again = new ArrayList<>();
      trusted.forEach(earlier -> again.add(new Locks(earlier.recording, earlier.steps, disproved)));
      again.add(new Locks(recording, steps, disproved));
      return again;
    } else if (!locks.guards.mutexRows.isEmpty() && kept + steps.size() <= MAX_KEPT) {
      kept += steps.size();
      trusted.add(locks);
    }
    return List.of(locks);
  }
}
