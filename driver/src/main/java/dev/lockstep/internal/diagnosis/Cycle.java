package dev.lockstep.internal.diagnosis;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** The transactions of one deadlock, as far as this process can identify them. Immutable. */
public final class Cycle {
  public final Participant victim;

  /** The others that the server's account names and that ran in this process, by session. */
  public final Map<Long, Participant> others;

  public final ServerAccount account;

  /** Whether every transaction of the cycle is known. */
  public final boolean complete;

  /** Whether plain reads lock, as they may at SERIALIZABLE. They are in no lock sequence. */
  public final boolean readsLock;

  /** {@code sessions} gives the latest transactions of a session of this process, oldest first. */
  public Cycle(
      FailedCall failed,
      LongFunction<List<LockSequence>> sessions,
      ServerAccount account,
      boolean readsLock) {
    this.account = account;
    this.readsLock = readsLock;
    victim = failed.victim;
    Map<Long, Participant> found = new LinkedHashMap<>();
    for (long session : account.others) {
      // The first that was open during the call and has the table, or else the first that was open.
      sessions.apply(session).stream()
          .filter(sequence -> sequence.overlaps(failed.began, failed.ended))
          .map(sequence -> new Participant(sequence, failed.ended))
          .min(Comparator.comparing(other -> Collections.disjoint(other.tables, failed.wanted)))
          .ifPresent(other -> found.put(session, other));
    }
    others = Collections.unmodifiableMap(found);
    complete = account.isPresent() && others.size() == account.others.size();
  }

  /** The victim comes first. */
  public Stream<Participant> participants() {
    return Stream.concat(Stream.of(victim), others.values().stream());
  }
}
