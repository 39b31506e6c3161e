package dev.lockstep.internal.schema;

/** What the triggers, rules and functions that a write sets off may do with sequences. */
public enum TriggerDraws {
  NONE,
  /** They may draw a value. */
  DRAW,
  /** They may also read the last value that the session drew, as {@code currval} does. */
  READ_LAST
}
