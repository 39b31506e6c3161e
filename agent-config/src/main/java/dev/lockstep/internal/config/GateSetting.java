package dev.lockstep.internal.config;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's gate: automatic, off, or named. */
public final class GateSetting {
  private static final String AUTO = "auto";
  private static final String OFF = "off";
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.-]{1,64}");

  /** Whoever writes one of these means a switch, and would get a gate that is always shut. */
  private static final Set<String> SWITCHES =
      Set.of("true", "on", "yes", "no", "none", "enabled", "disabled", "0", "1");

  private static final Set<String> KEYWORDS = Set.of(AUTO, OFF, "false");

  private final String value;

  private GateSetting(String value) {
    this.value = value;
  }

  static Optional<GateSetting> parse(String text) {
    String value = text.toLowerCase(Locale.ROOT);
    // A keyword with a period after it, or in full-width letters, is not meant as a name.
    String word = Normalizer.normalize(value, Normalizer.Form.NFKC).replaceAll("[_.-]+$", "");
    boolean mistyped = KEYWORDS.contains(word) && !word.equals(value);
    if (SWITCHES.contains(word) || mistyped || !NAME.matcher(value).matches()) {
      return Optional.empty();
    }
    return Optional.of(new GateSetting(value.equals("false") ? OFF : value));
  }

  public boolean isAuto() {
    return value.equals(AUTO);
  }

  public boolean isOff() {
    return value.equals(OFF);
  }

  /** The name in lower case, or null if the gate is automatic or off. */
  public @Nullable String name() {
    return isAuto() || isOff() ? null : value;
  }

  @Override
  public String toString() {
    return value;
  }
}
