package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What one transaction has done. Its connection writes it, and a test's thread may read it. */
final class Recording {
  /** A statement counts once for each row that it names. Whatever follows is left out. */
  static final int MAX_ROWS = 10_000;

  final String server;
  final Settings settings;

  /** Whether inserting a child takes a shared lock on its parent's row. */
  final boolean sharesParents;

  /** Whether a locking search for a missing row locks the gap where it would be. */
  volatile boolean locksGaps;

  /** The tables that it has locked, by name. */
  final Map<String, Table> tables = new ConcurrentHashMap<>();

  private final List<Step> steps = new ArrayList<>();
  private int rows;

  Recording(String server, Settings settings, boolean sharesParents) {
    this.server = server;
    this.settings = settings;
    this.sharesParents = sharesParents;
  }

  synchronized boolean isFull() {
    return rows >= MAX_ROWS;
  }

  synchronized void add(Step step) {
    rows = Math.min(MAX_ROWS + 1, rows + Math.max(1, step.rows.size()));
    if (rows <= MAX_ROWS) {
      steps.add(step);
    }
  }

  Table table(String name) {
    Table known = tables.get(name);
    return known != null ? known : new Table(name, null, List.of(), settings.table(null, name));
  }

  /**
   * The transactions that it stands for. One that is not committed may be a test's, which holds the
   * test's own data and then each transactional method that it calls. In production those are
   * apart.
   */
  synchronized List<List<Step>> transactions(boolean committed) {
    List<List<Step>> parts = new ArrayList<>();
    int invocation = 0;
    for (Step step : steps) {
      int next = step.caller.invocation == Caller.LATE_FLUSH ? invocation : step.caller.invocation;
      if (parts.isEmpty() || (!committed && next != invocation)) {
        parts.add(new ArrayList<>());
      }
      invocation = next;
      parts.get(parts.size() - 1).add(step);
    }
    return parts;
  }
}
