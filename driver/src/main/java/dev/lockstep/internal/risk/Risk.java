package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.log.LogText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One kind of deadlock on some tables, with the places in the code that invite it. Immutable. */
public final class Risk {
  static final int MAX_PLACES = 5;

  /** The ways in which code can deadlock. */
  enum Kind {
    TABLE_ORDER("table-order", "Transactions lock %s and %s in opposite orders."),
    ROW_ORDER("row-order", "A transaction locks rows of %s out of key order."),
    GAP_LOCK(
        "gap-lock",
        "A transaction locks the gap of a missing row of %s, and then inserts the row."),
    FOREIGN_KEY(
        "foreign-key",
        "A transaction inserts into %s, which takes a shared lock on the parent row in %s, and then locks that row for writing.");

    private final String prefix;
    private final String summary;

    Kind(String name, String summary) {
      prefix = name + ":";
      this.summary = summary;
    }
  }

  /** A lock and a later one, with no values. */
  static final class Pair {
    /** The same wherever the code is called from. */
    final List<Object> identity;

    private final String text;

    Pair(Step first, Step then) {
      identity =
          List.of(
              first.shape.pattern(),
              first.caller.innermost(),
              then.shape.pattern(),
              then.caller.innermost());
      boolean loop = first.shape.equals(then.shape) && first.caller.site.equals(then.caller.site);
      text = loop ? line("Repeatedly", first) : line("First", first) + line("Then", then);
    }

    private static String line(String label, Step step) {
      return "\n  " + label + ": " + LogText.shorten(step.shape.text()) + "\n    at " + step.caller;
    }
  }

  /** Its kind and its tables, so that no edit of the code changes it. */
  public final String id;

  public final Forecast.Outcome outcome;

  private final String summary;

  /** The text of each place, by its statements and its outcome. */
  private final Map<List<Object>, String> places;

  Risk(Kind kind, List<String> tables, Cause cause, Forecast forecast, Pair... pairs) {
    id = kind.prefix + String.join("+", tables);
    outcome = forecast.outcome;
    summary = String.format(kind.summary, tables.toArray());
    String statements =
        Stream.of(pairs)
            .map(pair -> pair.text)
            .collect(Collectors.joining("\n  In another transaction:"));
    List<Object> identity =
        List.of(outcome, Stream.of(pairs).map(pair -> pair.identity).collect(Collectors.toSet()));
    places = Map.of(identity, statements + "\n  " + forecast.text + "\n  Fix: " + cause.advice);
  }

  private Risk(Risk known, Forecast.Outcome outcome, Map<List<Object>, String> places) {
    id = known.id;
    summary = known.summary;
    this.outcome = outcome;
    this.places = places;
  }

  /** Throws {@link IllegalArgumentException} unless a risk could have this id. */
  public static void checkId(String id) {
    if (Stream.of(Kind.values())
        .noneMatch(kind -> id.startsWith(kind.prefix) && id.length() > kind.prefix.length())) {
      throw new IllegalArgumentException(
          "'"
              + id
              + "' is not the id of a deadlock risk. An id is one of "
              + Stream.of(Kind.values()).map(kind -> kind.prefix).collect(Collectors.joining(", "))
              + " and then its tables, as in row-order:product.");
    }
  }

  /** This risk with another place. If that has a worse outcome, it comes first. */
  Risk with(Risk other) {
    boolean worse = other.outcome.compareTo(outcome) > 0;
    Map<List<Object>, String> more = new LinkedHashMap<>(worse ? other.places : places);
    (worse ? places : other.places)
        .forEach(
            (identity, text) -> {
              if (more.size() < MAX_PLACES) {
                more.putIfAbsent(identity, text);
              }
            });
    return new Risk(this, worse ? other.outcome : outcome, more);
  }

  @Override
  public String toString() {
    return id + "\n  " + summary + String.join("\n  Also:", places.values());
  }
}
