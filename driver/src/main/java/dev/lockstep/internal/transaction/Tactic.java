package dev.lockstep.internal.transaction;

/** What Order does with a batch or a run of writes. */
public enum Tactic {
  FUSE,
  SORT,
  LOCK_AHEAD,
  PASS
}
