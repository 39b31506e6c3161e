package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.CodePath;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * A rule, with a governor for its keys and one for its gate. A gate that is off leaves the keys.
 */
public final class GovernedRule {
  public final Governor keys;
  public final Governor gate;

  private volatile Rule rule;

  GovernedRule(Rule rule, long now) {
    this.rule = rule;
    keys = new Governor(false, now);
    gate = new Governor(true, now);
  }

  public Rule rule() {
    return rule;
  }

  /** The governor of the wait that is on; null if neither is. */
  public @Nullable Governor inForce() {
    return gate.state() == Governor.State.ON
        ? gate
        : keys.state() == Governor.State.ON ? keys : null;
  }

  void deadlocked(Rule next, Learner.Loss loss, long overBy) {
    if (next.acrossHosts && !rule.acrossHosts) {
      keys.widened();
      gate.widened();
    }
    rule = next;
    boolean hadTurn = loss.turn != Learner.Turn.NONE;
    // A wait for the few keys that were known would only hide how bad it is with no wait.
    if (loss.keysWereKnown) {
      keys.deadlocked(overBy, hadTurn);
    }
    if (next.gate) {
      gate.deadlocked(overBy, hadTurn);
    }
  }

  /** Whether a code path that locks these tables, whatever their schemas, may be served by it. */
  boolean mayServe(CodePath path) {
    return path.locksUnknownTables() || !Collections.disjoint(path.tables(), rule.simpleNames);
  }
}
