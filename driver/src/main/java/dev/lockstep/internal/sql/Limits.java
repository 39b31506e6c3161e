package dev.lockstep.internal.sql;

/** Every bound on the time and memory that analysis may take. */
final class Limits {
  // Past any of these five, the whole text is one statement of unknown kind.
  static final int TEXT_CHARS = 16 << 20;
  static final int TEXT_STATEMENTS = 50_000;
  static final int TEXT_SLOTS = 300_000;

  /** A statement whose shape came earlier in the same text does not count again. */
  static final int TEXT_TOKENS = 300_000;

  static final int TEXT_DEPTH = 200;

  // Past any of these three, a statement keeps its kind but is not understood.

  /** Counted after lists and rows that repeat themselves are folded. */
  static final int PARSER_CHARS = 100_000;

  /** Brackets inside one another. */
  static final int PARSER_DEPTH = 32;

  /** The parser may backtrack without end on some nestings, so its looks ahead are counted. */
  static final int PARSER_STEPS = 200_000;

  /** Key combinations listed for one WHERE. */
  static final int CHOICES = 10_000;

  /** Longer numbers are given no value: converting them takes quadratic time. */
  static final int NUMBER_CHARS = 200;

  /** Estimated bytes in each of the two caches, that of texts and that of shapes. */
  static final int CACHE_BYTES = (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 40);

  /** A heavier entry is not cached, so that it cannot flush all the others. */
  static final int CACHE_ENTRY_BYTES = CACHE_BYTES / 4;

  private Limits() {}
}
