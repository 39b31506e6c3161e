package dev.lockstep.internal.contention;

/** What a server can tell about the deadlocks that one connection loses. */
public interface DeadlockLog {
  DeadlockLog NONE = new DeadlockLog() {};
}
