package dev.lockstep.internal.replay;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a small result as the application saw them, value by value. Unlike a digest, they can
 * be matched in any order, and with some columns left out.
 */
final class ShownRows {
  /** Each row of a replay is read in each of the ways, so with more, the order must be the same. */
  private static final int MAX_WAYS = 64;

  private static final class Row {
    final List<ReadPath.Node> calls = new ArrayList<>();
    final List<ByteBuffer> values = new ArrayList<>();
  }

  private final List<Row> rows = new ArrayList<>();
  private final ResultSet results;
  private final Map<Integer, Leeway.Origin> movable;
  private final Caller reader;
  private boolean onRow;
  private boolean exhausted;
  private boolean plain = true;

  /** Makes a call on the replay's result, and gives its value as the digest has it. */
  @FunctionalInterface
  interface Caller {
    ByteBuffer read(ReadPath.Node call) throws SQLException;
  }

  ShownRows(
      ReadPath path,
      List<ByteBuffer> values,
      ResultSet results,
      Map<Integer, Leeway.Origin> movable,
      Caller reader)
      throws SQLException {
    this.results = results;
    this.movable = movable;
    this.reader = reader;
    Iterator<ByteBuffer> value = values.iterator();
    path.forEach(call -> add(call, value.next()));
  }

  /** Whether the application only went forward, and asked only for the columns of rows. */
  boolean wereReadPlainly() {
    return plain;
  }

  /** Reads the replay's rows, and notes in their origins the columns that have moved. */
  boolean match(boolean anyOrder) throws SQLException {
    // The longest first, since a row that was read in part fits more than one that was read whole.
    List<List<ReadPath.Node>> ways =
        rows.stream()
            .map(row -> row.calls)
            .distinct()
            .sorted(Comparator.comparingInt(calls -> -calls.size()))
            .collect(Collectors.toList());
    boolean asSet = anyOrder && exhausted && ways.size() <= MAX_WAYS;
    Map<List<Object>, Deque<Row>> unmatched = new HashMap<>();
    for (Row row : rows) {
      unmatched
          .computeIfAbsent(fixedPart(row.calls, row.values), unused -> new ArrayDeque<>())
          .add(row);
      if (!asSet && !(results.next() && take(List.of(row.calls), unmatched))) {
        return false;
      }
    }
    while (!unmatched.isEmpty()) {
      if (!results.next() || !take(ways, unmatched)) {
        return false;
      }
    }
    return !exhausted || !results.next();
  }

  private void add(ReadPath.Node call, ByteBuffer value) {
    if (call.is(ResultRecording.NEXT)) {
      onRow = value.equals(Digest.TRUE);
      plain &= !exhausted || !onRow;
      exhausted = !onRow;
      if (onRow) {
        rows.add(new Row());
      }
    } else if (onRow && (call.column() != null || call.is(ResultRecording.WAS_NULL))) {
      rows.get(rows.size() - 1).calls.add(call);
      rows.get(rows.size() - 1).values.add(value);
    } else {
      plain = false;
    }
  }

  /** Pairs the replay's present row with one that was shown. */
  private boolean take(List<List<ReadPath.Node>> ways, Map<List<Object>, Deque<Row>> unmatched)
      throws SQLException {
    for (List<ReadPath.Node> calls : ways) {
      List<ByteBuffer> values = new ArrayList<>();
      for (ReadPath.Node call : calls) {
        values.add(reader.read(call));
      }
      List<Object> fixed = fixedPart(calls, values);
      Deque<Row> same = unmatched.get(fixed);
      if (same != null) {
        Row shown = same.remove();
        if (same.isEmpty()) {
          unmatched.remove(fixed);
        }
        for (int i = 0; i < calls.size(); i++) {
          if (!values.get(i).equals(shown.values.get(i))) {
            Objects.requireNonNull(origin(calls, i)).moved();
          }
        }
        return true;
      }
    }
    return false;
  }

  private List<Object> fixedPart(List<ReadPath.Node> calls, List<ByteBuffer> values)
      throws SQLException {
    List<Object> fixed = new ArrayList<>(calls);
    for (int i = 0; i < calls.size(); i++) {
      if (origin(calls, i) == null) {
        fixed.add(values.get(i));
      }
    }
    return fixed;
  }

  /** Null unless the call is about a column that may have moved. */
  private Leeway.@Nullable Origin origin(List<ReadPath.Node> calls, int index) throws SQLException {
    if (movable.isEmpty()) {
      return null;
    }
    Object column = calls.get(index).column();
    if (column == null) {
      // It is wasNull, which asks about the getter before it.
      return index > 0 && calls.get(index - 1).column() != null ? origin(calls, index - 1) : null;
    }
    try {
      return movable.get(
          column instanceof Integer ? (Integer) column : results.findColumn((String) column));
    } catch (SQLException noSuchLabel) {
      return null;
    }
  }
}
