package dev.lockstep.internal.sql;

/** What evaluating some SQL depends on or changes besides table rows, from best to worst. */
public enum Purity {
  /** Only functions of their arguments or the clock. */
  PURE,
  /** Also random numbers, sequences or sleeps: harmless to run again, but row order matters. */
  VARYING,
  /** Reads or changes the state of the session. */
  SESSION,
  /** Calls a function that may do anything. */
  UNKNOWN;

  Purity worst(Purity other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
