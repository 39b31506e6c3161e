package dev.lockstep.internal.risk;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Collects the risks of every connection's transactions, until it is closed. */
public final class Watch {
  /** Those that tests have opened. */
  static final List<Watch> OPEN = new CopyOnWriteArrayList<>();

  private final Analysis analysis = new Analysis();

  /** Transactions that are under way. Weak, since a connection may be dropped without an end. */
  private final Set<Recording> running = Collections.newSetFromMap(new WeakHashMap<>());

  private boolean closed;
  volatile boolean sawStatement;

  Watch() {}

  public static Watch open() {
    Watch watch = new Watch();
    OPEN.add(watch);
    return watch;
  }

  public boolean hasSeenStatement() {
    return sawStatement;
  }

  /** The risks so far. A test may ask before its transaction is rolled back, so open ones count. */
  public synchronized List<Risk> risks() {
    running.forEach(recording -> analysis.add(recording, false));
    return analysis.risks();
  }

  public synchronized void close() {
    OPEN.remove(this);
    closed = true;
    running.forEach(recording -> analysis.add(recording, false));
    running.clear();
  }

  synchronized void follow(Recording recording) {
    if (!closed) {
      running.add(recording);
    }
  }

  /** Returns the risks that are new. */
  synchronized List<Risk> ended(Recording recording, boolean committed) {
    return running.remove(recording) ? analysis.add(recording, committed) : List.of();
  }
}
