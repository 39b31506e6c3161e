package dev.lockstep.internal.config;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Which entries of a sorted batch are dropped. */
public enum CollapseSetting {
  /** Every entry runs. */
  NONE,
  /** An entry that equals the one before it for its key. */
  REPEATS,
  /** Also an entry that a later one overwrites, which is then never checked or logged. */
  OVERWRITTEN;

  private static final Map<String, CollapseSetting> SPELLINGS =
      Map.of("false", NONE, "repeats", REPEATS, "true", OVERWRITTEN);

  static Optional<CollapseSetting> parse(String text) {
    return Optional.ofNullable(SPELLINGS.get(text.toLowerCase(Locale.ROOT)));
  }
}
