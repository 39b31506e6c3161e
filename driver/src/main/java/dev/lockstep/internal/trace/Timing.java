package dev.lockstep.internal.trace;

/** How long the latest thousand or so transactions took, and how many of them failed. */
public final class Timing {
  /** What is left of the earlier ones' weight after each transaction. */
  public static final double KEPT = 1 - 1.0 / 1024;

  private double count;
  private double failures;
  private double deadlocks;
  private double nanos;
  private double squares;

  public void add(double took) {
    add(took, false, false);
  }

  /** It may have failed for any reason, and may have been healed of its deadlock. */
  public synchronized void add(double took, boolean failed, boolean deadlocked) {
    deadlocks = deadlocks * KEPT + (deadlocked ? 1 : 0);
    count = count * KEPT + 1;
    failures = failures * KEPT + (failed ? 1 : 0);
    nanos = nanos * KEPT + took;
    squares = squares * KEPT + took * took;
  }

  /** Keeps the averages, but with the weight of so many transactions at most. */
  public synchronized void outdate(double weight) {
    double factor = Math.min(1, weight / count);
    count *= factor;
    failures *= factor;
    deadlocks *= factor;
    nanos *= factor;
    squares *= factor;
  }

  public synchronized void forgetFailures() {
    failures = 0;
    deadlocks = 0;
  }

  public synchronized double count() {
    return count;
  }

  public synchronized double failures() {
    return failures;
  }

  public synchronized double deadlocks() {
    return deadlocks;
  }

  /** Zero if there has been none. */
  public synchronized double mean() {
    return nanos / Math.max(1, count);
  }

  /** The standard error of the mean. */
  public synchronized double error() {
    double variance = squares / Math.max(1, count) - mean() * mean();
    return Math.sqrt(Math.max(0, variance) / Math.max(1, count));
  }

  /** How many it takes for one commit. One more commit is assumed, so that this stays finite. */
  public synchronized double triesPerCommit() {
    return (count + 1) / (count + 1 - failures);
  }

  /** The same if two standard deviations more had failed. */
  public synchronized double mostTriesPerCommit() {
    double deviation = Math.sqrt(Math.max(0, failures * (count - failures)) / Math.max(1, count));
    return (count + 1) / Math.max(1, count + 1 - failures - 2 * deviation);
  }

  public synchronized double perCommit() {
    return mean() * triesPerCommit();
  }
}
