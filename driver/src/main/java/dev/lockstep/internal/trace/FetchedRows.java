package dev.lockstep.internal.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The possible keys that the application has taken from one query's rows. Lockstep reads nothing of
 * a result by itself: a getter can have effects, and a key that is used later was asked for.
 */
public final class FetchedRows {
  /** Sets a result's column apart from the WHERE's column of the same name. */
  public static final String PREFIX = "result:";

  private static final int MAX_PER_ROW = 24;
  private static final Object NEXT_ROW = new Object();

  /** Whether a column that is asked for by its number should be noted under its name too. */
  public final boolean needsNames;

  private final Trace trace;

  /** For each row a mark, and then each column followed by its value. */
  private final List<Object> seen = new ArrayList<>();

  private int inRow;
  private boolean full;

  FetchedRows(Trace trace, boolean needsNames) {
    this.trace = trace;
    this.needsNames = needsNames;
  }

  /** Returns whether there is any use in telling it more. */
  public synchronized boolean nextRow() {
    inRow = 0;
    return hasRoom(8) && seen.add(NEXT_ROW);
  }

  /**
   * Notes a value of the present row, and returns whether it was kept. The column is a label or a
   * number.
   */
  public synchronized boolean add(Object column, @Nullable Object value) {
    Object kept = inRow < MAX_PER_ROW && !seen.isEmpty() ? KeyValues.keep(value) : null;
    if (kept == null || !hasRoom(8 + KeyValues.size(kept))) {
      return false;
    }
    inRow++;
    seen.add(column);
    return seen.add(kept);
  }

  private boolean hasRoom(int bytes) {
    if (!full && !trace.reserveForResults(bytes)) {
      full = true;
      seen.clear();
    }
    return !full;
  }

  /** None if they were too many to keep. */
  synchronized List<Map<String, Object>> rows() {
    List<Map<String, Object>> rows = new ArrayList<>();
    Map<Object, String> names = new HashMap<>();
    for (Iterator<Object> items = seen.iterator(); items.hasNext(); ) {
      Object column = items.next();
      if (column.equals(NEXT_ROW)) {
        rows.add(new LinkedHashMap<>());
      } else {
        String name =
            names.computeIfAbsent(column, any -> PREFIX + any.toString().toLowerCase(Locale.ROOT));
        rows.get(rows.size() - 1).put(name, items.next());
      }
    }
    return rows;
  }
}
