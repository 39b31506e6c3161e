package dev.lockstep.internal.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code table} or {@code schema.table} that settings use to name a table. */
final class TableKey {
  /** Quotes, wildcards and lists are refused, since they would silently match no table. */
  static final String IDENTIFIER = "(?!\\s)[^.,()\\[\\]`'\"*<>]+(?<!\\s)";

  static final String QUALIFIED = IDENTIFIER + "(?:\\." + IDENTIFIER + ")?";
  private static final Pattern PATTERN = Pattern.compile(QUALIFIED);

  private TableKey() {}

  static boolean isValid(String name) {
    return PATTERN.matcher(name).matches();
  }

  static @Nullable String schemaOf(String name) {
    int dot = name.indexOf('.');
    return dot < 0 ? null : name.substring(0, dot);
  }

  static String tableOf(String name) {
    return name.substring(name.indexOf('.') + 1);
  }
}
