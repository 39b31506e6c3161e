package dev.lockstep.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the key or the name that a misspelt one was meant to be. */
public final class Spelling {
  private static final int MAX_EDITS = 2;

  private Spelling() {}

  /** A sentence for the user about an unknown key, which is in lower case. */
  static String advice(String key, boolean quoteTable) {
    String path = withoutLeading(key, "lockstep");
    // "retry.attempts" is a misspelt name, while "orders.retry" is a table and a name.
    Setting<?> global = nearestSetting(path);
    if (isNear(path, global.name())) {
      return suggest(global.isGlobal() ? global.key() : global.key("<name>"));
    }
    int dot = path.lastIndexOf('.');
    String name = path.substring(dot + 1);
    Setting<?> setting = nearestSetting(name);
    if (dot > 0 && isNear(name, setting.name())) {
      String table = withoutLeading(path.substring(0, dot), "table");
      return suggest(
          setting.isPerTable()
              ? setting.key(quoteTable && !table.equals("table") ? table : "<name>")
              : setting.key());
    }
    return "Expected lockstep.<setting> or lockstep.table.<name>.<setting>, with one of "
        + Setting.all()
        + ".";
  }

  /** Null if there are no candidates. */
  public static @Nullable String nearest(String name, Collection<String> candidates) {
    String nearest = null;
    int least = Integer.MAX_VALUE;
    for (String candidate : candidates) {
      int edits = edits(name, candidate);
      if (edits < least) {
        nearest = candidate;
        least = edits;
      }
    }
    return nearest;
  }

  /** Whether a slip of the hand could have made one of the other. */
  public static boolean isNear(String name, String other) {
    return edits(name, other) <= MAX_EDITS;
  }

  private static String suggest(String key) {
    return "Did you mean " + key + "?";
  }

  private static String withoutLeading(String path, String word) {
    int dot = path.indexOf('.');
    return dot > 0 && edits(path.substring(0, dot), word) <= MAX_EDITS
        ? path.substring(dot + 1)
        : path;
  }

  private static Setting<?> nearestSetting(String name) {
    return Setting.all().stream()
        .min(Comparator.comparingInt(setting -> edits(name, setting.name())))
        .orElseThrow();
  }

  /** The Levenshtein distance. */
  private static int edits(String from, String to) {
    int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int[] row = new int[previous.length];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replace = previous[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(replace, Math.min(previous[j], row[j - 1]) + 1);
      }
      previous = row;
    }
    return previous[to.length()];
  }
}
