package dev.lockstep.internal.dialect;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the expressions that a catalog prints: defaults, generated columns and index terms. */
final class Expressions {
  private static final Pattern STRING = Pattern.compile("'[^']*'");

  private static final Pattern WORD = Pattern.compile("[^\\s(),+\\-*/\\[\\]&]+");
  private static final Pattern NUMBER = Pattern.compile("[0-9.]+e?[0-9]*|0x[0-9a-f]+");
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

  /** The words that several databases print constants and readings of the clock with. */
  private static final Set<String> FIXED_WORDS =
      Set.of(
          ("null true false b n u x array cast as bigint numeric json date time timestamp interval"
                  + " at with zone now curdate curtime current_date current_time current_timestamp"
                  + " localtime localtimestamp utc_timestamp unix_timestamp sysdate systimestamp"
                  + " getdate")
              .split(" "));

  private static final Pattern LAST_DRAW =
      Pattern.compile("(?i)\\b(currval|lastval|last_insert_id|(current|previous) value for)\\b");

  private static final Pattern GENERATOR =
      Pattern.compile(
          "(?i)\\b(nextval|next value for [\\w.\"]+|(gen_)?random(_uuid)?|rand|uuid(v[47])?|(\\w+\\.)?uuid_generate_v[147])(?![\\w.])");
  private static final Pattern CLOCK =
      Pattern.compile("(?i)\\b(now|current_(date|time\\w*)|localtime\\w*|\\w+_timestamp)\\b");

  private Expressions() {}

  /**
   * Whether a default differs from row to row, and can be left unevaluated with no other change.
   */
  static boolean onlyGenerates(@Nullable String expression, Pattern... fixed) {
    if (expression == null) {
      return false;
    }
    String bare = STRING.matcher(expression).replaceAll("''");
    for (Pattern cast : fixed) {
      bare =
          cast.matcher(bare)
              .replaceAll(match -> CLOCK.matcher(match.group()).find() ? " now " : " ");
    }
    Matcher generator = GENERATOR.matcher(bare);
    return (generator.find() || CLOCK.matcher(bare).find())
        && !drawsValue(generator.replaceAll(" "));
  }

  /** Whether a column's default reads the last value that the session drew. */
  static boolean readsLastDraw(@Nullable String expression) {
    return expression != null && LAST_DRAW.matcher(expression).find();
  }

  /**
   * Whether a column's default may be anything but a constant or the clock.
   *
   * @param fixed what this database alone prints in constants and readings of the clock
   */
  static boolean drawsValue(@Nullable String expression, Pattern... fixed) {
    if (expression == null) {
      return false;
    }
    if (expression.contains("\\'")) {
      return true; // Where its strings end depends on the server's mode.
    }
    String bare = STRING.matcher(expression).replaceAll(" ");
    for (Pattern own : fixed) {
      bare = own.matcher(bare).replaceAll(" ");
    }
    return WORD.matcher(bare.toLowerCase(Locale.ROOT))
        .results()
        .map(word -> word.group())
        .anyMatch(word -> !FIXED_WORDS.contains(word) && !NUMBER.matcher(word).matches());
  }

  /** Whether an expression may read the column. One that the catalog hides, given as null, may. */
  static boolean mayRead(@Nullable String expression, String column) {
    // Servers escape or garble other characters in names, each in its own way.
    if (expression == null || expression.contains(".*") || !PLAIN_NAME.matcher(column).matches()) {
      return true;
    }
    return Pattern.compile("(?i)(?<!\\w)" + column + "(?!\\w)").matcher(expression).find();
  }
}
