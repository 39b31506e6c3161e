package dev.lockstep.gate;

import dev.lockstep.config.GateSetting;
import dev.lockstep.config.TableSettings;
import dev.lockstep.context.Context;
import dev.lockstep.log.Log;
import dev.lockstep.replay.Admission;
import dev.lockstep.sql.TableName;
import dev.lockstep.turn.Turns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's way through the gates.
 *
 * <p>The server cannot see a wait at a gate, so no wait may be part of a cycle. Hence only a
 * transaction that holds no lock waits, it takes its turns in the order of their names, and after
 * {@code gate-wait} it goes on regardless.
 */
public final class Gate implements Admission {
  private static final Log log = Log.of("gate");
  private static final int MAX_TABLES = 256;
  private static final int TRIAL_WIDTH = 2;

  /** How long after a storm's last deadlock the holder lets transactions from before it finish. */
  private static final long DRAIN = TimeUnit.SECONDS.toNanos(2);

  private static final long DRAIN_POLL = TimeUnit.MILLISECONDS.toNanos(1);

  /** A table that the transaction has come to. */
  private static final class Visit {
    final Traffic traffic;
    long generation;
    boolean ungated;

    Visit(Traffic traffic, long generation) {
      this.traffic = traffic;
      this.generation = generation - 1;
    }

    void ungated(boolean now) {
      if (ungated != now) {
        ungated = now;
        traffic.ungated.addAndGet(now ? 1 : -1);
      }
    }
  }

  private final Context context;
  private final Turns turns;
  private final Storms storms;
  private final Map<String, Visit> visits = new LinkedHashMap<>();
  private @Nullable String firstTable;
  private @Nullable Closure trial;

  /** What the transaction has left of {@code gate-wait}. */
  private long patience;

  public Gate(Context context, Turns turns) {
    this.context = context;
    this.turns = turns;
    storms = Storms.of(context.dialect().server());
    patience = context.settings().gateWait().toNanos();
  }

  @Override
  public void enter(List<TableName> tables) throws SQLException {
    enter(tables, true);
  }

  /** Returns once the transaction may lock the tables. NOWAIT asks not to wait here either. */
  public void enter(List<TableName> tables, boolean willing) throws SQLException {
    if (tables.isEmpty()) {
      return;
    }
    turns.locking();
    if (firstTable == null) {
      firstTable = tables.get(0).simpleName();
    }
    Passage passage = null;
    for (TableName table : tables) {
      Visit visit = arrive(table);
      Closure closure = visit == null ? null : storms.closure(visit.traffic, context.observer());
      if (visit != null && (closure != null || !visit.traffic.isAuto())) {
        passage = passage == null ? new Passage(table) : passage;
        passage.add(visit, closure);
      }
    }
    if (passage != null) {
      passage.pass(willing && !holdsLocks() && !turns.threadHoldsLocksElsewhere());
    }
  }

  /** At SERIALIZABLE, InnoDB's plain reads lock too. */
  private boolean holdsLocks() throws SQLException {
    return context.transaction().holdsLocks()
        || (context.transaction().hasSnapshot() && !context.dialect().readsFreely(true));
  }

  @Override
  public void deadlocked() {
    List<Traffic> victim = new ArrayList<>();
    visits.values().forEach(visit -> victim.add(visit.traffic));
    trial = null;
    storms.deadlocked(victim, context.observer());
  }

  @Override
  public void leave() {
    if (firstTable != null) {
      visits.values().forEach(visit -> visit.ungated(false));
      visits.clear();
      firstTable = null;
      patience = context.settings().gateWait().toNanos();
    }
    if (trial != null) {
      trial.passed();
      trial = null;
    }
    turns.release();
  }

  /** A line of a settings file that puts the table behind the named gate. */
  static String settingLine(String table, String gate) {
    return "lockstep.table." + table.replaceAll("[\\\\ =:]", "\\\\$0") + ".gate=" + gate;
  }

  /** A gate's name that is made from a table's, and is no word with a meaning of its own. */
  static String nameFor(String table) {
    return table.replaceAll("[^\\p{L}\\p{N}_]", "_") + "_writers";
  }

  /** Returns the visit if the table's gate has yet to be looked at, and otherwise null. */
  private @Nullable Visit arrive(TableName table) throws SQLException {
    long generation = context.transaction().generation();
    Visit visit = visits.get(table.simpleName());
    if (visit != null && visit.generation == generation) {
      return null;
    } else if (visit == null) {
      TableSettings settings = context.settings(table);
      GateSetting gate = settings.gate();
      if (!settings.enabled() || gate.isOff() || visits.size() == MAX_TABLES) {
        return null;
      }
      String name = gate.name();
      visit = new Visit(storms.traffic(table.simpleName(), name), generation);
      visit.traffic.transactions.incrementAndGet();
      visits.put(table.simpleName(), visit);
    }
    visit.generation = generation;
    // Counted before the gate is looked at, so that a gate closing just now waits for it.
    visit.ungated(true);
    return visit;
  }

  /** The turns that one call needs. */
  private final class Passage {
    private final TableName table;
    private final SortedMap<String, Integer> widths = new TreeMap<>();
    private final List<Visit> gated = new ArrayList<>();
    private final List<Closure> closures = new ArrayList<>();
    private @Nullable String namedGate;

    Passage(TableName table) {
      this.table = table;
    }

    void add(Visit visit, @Nullable Closure closure) {
      gated.add(visit);
      if (namedGate == null) {
        namedGate = visit.traffic.gate;
      }
      boolean onTrial = closure != null && closure.onTrial(System.nanoTime());
      for (Traffic member : closure == null ? List.of(visit.traffic) : closure.tables) {
        widths.merge(member.turn, onTrial && member.isAuto() ? TRIAL_WIDTH : 1, Math::min);
      }
      if (onTrial) {
        trial = closure;
      } else if (closure != null) {
        closures.add(closure);
      }
    }

    void pass(boolean mayWait) throws SQLException {
      gated.forEach(visit -> visit.ungated(false));
      if (widths.keySet().stream().allMatch(turns::holds)) {
        return;
      }
      long start = System.nanoTime();
      long deadline = mayWait ? start + patience : start;
      boolean admitted = true;
      try {
        for (Map.Entry<String, Integer> turn : widths.entrySet()) {
          admitted &= turns.takeBeforeSnapshot(turn.getKey(), turn.getValue(), deadline);
        }
        if (admitted) {
          drain(deadline);
        }
      } catch (SQLException e) {
        // The call fails, so the next one must come to the gate again.
        gated.forEach(visit -> visit.generation--);
        throw e;
      } finally {
        patience = Math.max(0, patience - (System.nanoTime() - start));
      }
      context.observer().waited(table, System.nanoTime() - start, admitted);
      if (!admitted) {
        gated.forEach(visit -> visit.ungated(true));
        explain(mayWait);
      }
    }

    /** Without this, the first holders would meet the transactions that the storm left behind. */
    private void drain(long deadline) throws SQLException {
      for (Closure closure : closures) {
        while (closure.hasStragglers()
            && System.nanoTime() - deadline < 0
            && System.nanoTime() - latestDeadlock(closure) < DRAIN) {
          context.sql().patience().park(DRAIN_POLL, "waiting for its turn at a Lockstep gate");
        }
      }
    }

    private long latestDeadlock(Closure closure) {
      Closure current = closure.tables.get(0).closure;
      return (current == null ? closure : current).lastDeadlock;
    }

    private void explain(boolean waited) {
      String name = table.simpleName();
      if (waited && log.once("waited " + name)) {
        log.warn(
            "A transaction waited all of lockstep.gate-wait at the gate of "
                + name
                + " and went on without its turn. Raise the setting if transactions are meant to queue that long.");
      } else if (!waited
          && namedGate != null
          && firstTable != null
          && !firstTable.equals(name)
          && log.once(List.of(firstTable, name))) {
        log.warn(
            "A transaction came to the gate of "
                + name
                + " holding locks on "
                + firstTable
                + ", so it could not wait for its turn. For it to wait from the start, set:\n  "
                + settingLine(firstTable, namedGate));
      }
    }
  }
}
