package dev.lockstep.internal.trace;

/** How long the latest thousand or so transactions took, and how many of them failed. */
public final class Timing {
  /** What is left of the earlier ones' weight after each transaction. */
  public static final double KEPT = 1 - 1.0 / 1024;

  private double count;
  private double failures;
  private double nanos;

  public synchronized void add(double took, boolean failed) {
    count = count * KEPT + 1;
    failures = failures * KEPT + (failed ? 1 : 0);
    nanos = nanos * KEPT + took;
  }

  /** Keeps the averages, but with the weight of so many transactions at most. */
  public synchronized void outdate(double weight) {
    double factor = Math.min(1, weight / count);
    count *= factor;
    failures *= factor;
    nanos *= factor;
  }

  public synchronized void forgetFailures() {
    failures = 0;
  }

  public synchronized double count() {
    return count;
  }

  public synchronized double failures() {
    return failures;
  }

  /** Zero if there has been none. */
  public synchronized double mean() {
    return nanos / Math.max(1, count);
  }

  /** How many it takes for one commit. One more commit is assumed, so that this stays finite. */
  public synchronized double triesPerCommit() {
    return (count + 1) / (count + 1 - failures);
  }

  public synchronized double perCommit() {
    return mean() * triesPerCommit();
  }
}
