package dev.lockstep.internal.contention;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The transactions of one deadlock, as far as this process can identify them. Immutable. */
public final class Cycle {
  public final Participant victim;

  /** The others that ran in this process, by session. Without an account, one that merely fits. */
  public final Map<Long, Participant> others;

  public final ServerAccount account;

  /** Whether every transaction of the cycle is known. */
  public final boolean complete;

  /** Whether plain reads lock, as they may at SERIALIZABLE. They are in no lock sequence. */
  public final boolean readsLock;

  /** {@code concurrent} are the other transactions that held locks while the call ran. */
  public Cycle(
      FailedCall failed, List<LockSequence> concurrent, ServerAccount account, boolean readsLock) {
    this.account = account;
    this.readsLock = readsLock;
    victim = failed.victim;
    List<Long> sessions = account.isPresent() ? account.others : List.of(DeadlockLog.NO_SESSION);
    Map<Long, Participant> found = new LinkedHashMap<>();
    for (long session : sessions) {
      List<Participant> candidates =
          concurrent.stream()
              .filter(sequence -> !account.isPresent() || sequence.session == session)
              .map(sequence -> new Participant(sequence, failed.ended))
              .collect(toList());
      if (!account.isPresent() || candidates.size() > 1) {
        candidates.removeIf(candidate -> !fits(candidate, failed));
      }
      // A single statement waits for the transaction that its session had open when it was sent.
      boolean firstWillDo = account.isPresent() && failed.isSingleStatement();
      if (!candidates.isEmpty() && (firstWillDo || ranTheSameStatements(candidates))) {
        found.put(session, candidates.get(0));
      }
    }
    others = Collections.unmodifiableMap(found);
    complete = others.size() == sessions.size();
  }

  /** The victim comes first. */
  public Stream<Participant> participants() {
    return Stream.concat(Stream.of(victim), others.values().stream());
  }

  /** Whether it could both have held what the victim wanted and have wanted what that held. */
  private static boolean fits(Participant other, FailedCall failed) {
    return !Collections.disjoint(other.tables, failed.wanted)
        && (failed.takesManyRows() || !Collections.disjoint(other.tables, failed.held));
  }

  private static boolean ranTheSameStatements(List<Participant> candidates) {
    return candidates.stream().map(each -> List.copyOf(each.steps.keySet())).distinct().count()
        == 1;
  }
}
