package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.KeyFlow;

/** How a transaction that took a learned turn fared. Times are in nanoseconds. */
public final class Outcome {
  public long began;
  public long took;
  public long waited;
  public boolean failed;
  public boolean deadlocked;

  /** Whether another gave up waiting for it. It may have been waiting for that very one. */
  public boolean overtaken;

  /** Whether its code path has ever lost a deadlock. */
  public boolean ofVictim;

  /** Whether it went on without its turn, which then prevented nothing. */
  public boolean missed;

  /** What its path's latest transactions show. */
  public KeyFlow.Orders orders = KeyFlow.Orders.UNKNOWN;
}
