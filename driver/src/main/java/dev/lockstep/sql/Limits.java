package dev.lockstep.sql;

/** Every bound on the time and memory that analysis may take. */
final class Limits {
  // Past any of these three, the whole text is one piece of unknown kind.
  static final int TEXT_CHARS = 4 << 20;
  static final int TEXT_TOKENS = 600_000;
  static final int TEXT_DEPTH = 200;

  // Past any of these three, a statement keeps its kind but is not understood.
  /** Counted after lists and rows that repeat themselves are folded. */
  static final int PARSER_TOKENS = 20_000;

  /** Brackets and CASE expressions inside one another. */
  static final int PARSER_DEPTH = 32;

  /** The parser backtracks exponentially on some nestings, so its steps are counted. */
  static final int PARSER_STEPS = 200_000;

  /** Key combinations listed for one WHERE. */
  static final int CHOICES = 10_000;

  /** Longer numbers are given no value: converting them takes quadratic time. */
  static final int NUMBER_CHARS = 200;

  /** Estimated bytes in each of the two caches, that of texts and that of shapes. */
  static final int CACHE_BYTES = 16 << 20;

  /** A heavier entry is not cached, so that it cannot flush all the others. */
  static final int CACHE_ENTRY_BYTES = CACHE_BYTES / 4;

  private Limits() {}
}
