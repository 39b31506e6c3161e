package dev.lockstep.internal.statement;

import org.jspecify.annotations.Nullable;

/**
 * One holder's part of Lockstep's share of the heap. The holder keeps this for as long as it keeps
 * the memory; if both are dropped, the part goes back once they have been collected.
 */
public final class Reservation {
  /**
   * Heap is reserved in steps of this size. The first is not counted: it is less than a driver
   * takes for a connection, and it spares a short transaction any contention.
   */
  static final long STEP = 4 << 10;

  private final HeapShare share;
  private HeapShare.@Nullable Part part;
  private volatile long counted;

  public Reservation() {
    this(HeapShare.PROCESS);
  }

  Reservation(HeapShare share) {
    this.share = share;
  }

  /** Returns false, and keeps what it had, if the share has no room. Shrinking always succeeds. */
  public boolean resize(long bytes) {
    long wanted = bytes - bytes % STEP;
    return wanted == counted || change(wanted);
  }

  public void release() {
    resize(0);
  }

  private synchronized boolean change(long wanted) {
    if (part == null) {
      part = share.newPart(this);
    }
    if (!share.resize(part, wanted)) {
      return false;
    }
    counted = wanted;
    return true;
  }
}
