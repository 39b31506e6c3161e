package dev.lockstep.internal.diagnosis;

/** Why one deadlock happened. Immutable, and holds neither the call nor its exception. */
public final class Diagnosis {
  public final Cause cause;
  public final Cycle cycle;

  /** The longest that one of the transactions had been open. */
  public final long seconds;

  public Diagnosis(Cycle cycle, Cause cause) {
    this.cause = cause;
    this.cycle = cycle;
    seconds =
        cycle
            .participants()
            .mapToLong(each -> each.seconds)
            .reduce(cycle.account.seconds, Math::max);
  }
}
