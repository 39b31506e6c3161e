package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.learning.GovernedRule;
import dev.lockstep.internal.learning.Governor;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.Isolation;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a transaction should take a learned turn before its latest call, and for what.
 */
final class TurnPlanner {

  private final Transaction transaction;
  private final Settings settings;
  private final SessionLimits session;

  TurnPlanner(Transaction transaction, Settings settings, SessionLimits session) {
    this.transaction = transaction;
    this.settings = settings;
    this.session = session;
  }

  /** Whether the call takes the transaction's first lock that another could want. */
  static boolean isFirstLock(Call call, Trace trace) {
    return trace.beginsToLockOldRows()
        || (trace.hasLocked()
            && call.shapes().stream().anyMatch(trace.path.samples.flow()::isContestedInsert));
  }

  /** NOWAIT asks not to wait, and so does SKIP LOCKED until its code has deadlocked. */
  static boolean isWilling(Call call, Trace trace) {
    Shape shape = call.shapes().get(0);
    return !shape.neverWaits() || (trace.path.isVictim() && !shape.hasNoWait());
  }

  /**
   * Whether the turn should come before this plain read: because a wait would leave it stale, or
   * would fail the write. That helps only if the turn's names are known by now.
   */
  boolean comesBeforeRead(Call call, Trace trace, List<GovernedRule> rules) throws SQLException {
    if (trace.readOnly || trace.hasLocked()) {
      return false;
    } else if (rules.stream().allMatch(rule -> rule.inForce() == null)) {
      trace.path.needsSites = false;
      return false;
    }
    Isolation isolation = transaction.isolation();
    if (!trace.path.readGoesStale && !(trace.isAtFirstCall() && !isolation.lockingAheadHelps())) {
      return false;
    }
    trace.path.needsSites = true;
    return trace.path.canDeadlock(trace)
        && (rules.stream().anyMatch(rule -> rule.gate.equals(rule.inForce()))
            || trace.path.samples.flow().keysAreKnownBy(call.shapes().get(0))
            || isolation.readsLock());
  }

  /** Null if there is nothing to wait for. */
  @Nullable Turn plan(Trace trace, List<GovernedRule> rules) throws SQLException {
    Turn turn = new Turn(trace.path, session);
    for (GovernedRule governed : rules) {
      Governor governor = governed.inForce();
      Set<String> names =
          governor == null
                  || (!trace.path.isVictim() && governor.spares(governor.baseline(trace.path)))
              ? Set.of()
              : names(trace, governed.rule(), governor);
      if (governor != null && !names.isEmpty()) {
        turn.names.addAll(names);
        turn.rules.put(governed, governor);
        turn.acrossHosts |= governed.rule().acrossHosts;
      }
    }
    return turn.names.isEmpty() ? null : turn;
  }

  /** A name is a table and a key, so that all code paths and hosts agree on it. */
  private Set<String> names(Trace trace, Rule rule, Governor governor) throws SQLException {
    KeyFlow flow = trace.path.samples.flow();
    Set<String> names = new HashSet<>();
    Set<String> keys = new HashSet<>();
    boolean served = false;
    boolean prevented = false;
    for (String table : rule.tables) {
      String simple = Rule.simpleName(table);
      TableName spelled = trace.spelling(simple);
      spelled = spelled == null ? flow.spelling(simple) : spelled;
      boolean own =
          trace.path.tables().contains(simple) && session.fullName(spelled, simple).equals(table);
      TableSettings ofTable =
          own && spelled != null
              ? session.settings(spelled, settings)
              : Rule.settings(table, settings);
      if (!ofTable.allowsTurns()) {
        return Set.of();
      }
      served |=
          own || (trace.path.locksUnknownTables() && session.fullName(null, simple).equals(table));
      prevented |= ofTable.prevent();
      if (governor.isGate) {
        names.add("turn:" + table);
      }
      // Behind a gate too, since another host may be waiting only for keys.
      if (own && (!governor.isGate || rule.acrossHosts)) {
        flow.keys(trace, simple).forEach(key -> keys.add("turn:" + table + "/" + key));
      }
    }
    governor.presumeDeadlocks(prevented);
    names.addAll(keys.size() <= KeyFlow.MAX_KEYS ? keys : Set.of());
    return served && (prevented || !rule.presumed) ? names : Set.of();
  }
}
