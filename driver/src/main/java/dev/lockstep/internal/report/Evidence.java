package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.dialect.ServerDeadlockLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this process saw of a deadlock. */
final class Evidence {
  final Loss loss;

  /** The other transactions of the cycle that ran in this process, by session. */
  final Map<Long, Side> others = new LinkedHashMap<>();

  /** Whether they were named by the server, and not merely found to fit. */
  final boolean proven;

  /** Whether every transaction of the cycle is known. */
  final boolean complete;

  /** Whether plain reads lock, as on InnoDB at SERIALIZABLE. They are in no trail. */
  final boolean readsLock;

  Evidence(Loss loss, List<LockSequence> neighbours, @Nullable Account account, boolean readsLock) {
    this.loss = loss;
    this.readsLock = readsLock;
    proven = account != null;
    if (account == null) {
      choose(ServerDeadlockLog.NO_SESSION, sides(neighbours.stream()).filter(this::fits), false);
    } else {
      for (long session : account.others()) {
        // A single statement waits for the transaction that was open when it was sent.
        choose(
            session,
            sides(neighbours.stream().filter(trail -> trail.session == session)),
            loss.isSingleStatement());
      }
    }
    complete = others.size() == (account == null ? 1 : account.others().size());
  }

  List<Side> sides() {
    List<Side> sides = new ArrayList<>(List.of(loss.victim));
    sides.addAll(others.values());
    return sides;
  }

  private Stream<Side> sides(Stream<LockSequence> trails) {
    return trails.map(trail -> new Side(trail, loss.noticed));
  }

  /** Takes the first candidate, unless another that ran different statements could be it too. */
  private void choose(long session, Stream<Side> found, boolean firstWillDo) {
    List<Side> candidates = found.collect(Collectors.toList());
    if (candidates.size() > 1) {
      candidates.removeIf(side -> !fits(side));
    }
    if (!candidates.isEmpty()
        && (firstWillDo
            || candidates.stream().map(side -> List.copyOf(side.steps.keySet())).distinct().count()
                == 1)) {
      others.put(session, candidates.get(0));
    }
  }

  /** Whether it could both have held what the victim wanted and have wanted what that held. */
  private boolean fits(Side side) {
    return !Collections.disjoint(side.tables, loss.wanted())
        && (loss.takesManyRows() || !Collections.disjoint(side.tables, loss.held));
  }
}
