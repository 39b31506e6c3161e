package dev.lockstep.internal.learning;

/** How a transaction that took a learned turn fared. Times are in nanoseconds. */
public final class Outcome {
  public long began;
  public long took;
  public long waited;
  public boolean failed;

  /** Whether another gave up waiting for it. It may have been waiting for that very one. */
  public boolean overtaken;

  /** Whether its code path has ever lost a deadlock. */
  public boolean ofVictim;

  /**
   * Whether it got its turn, and its path's latest transactions would have deadlocked, had they
   * met.
   */
  public boolean stillCrossing;
}
