package dev.lockstep.internal.trace;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which earlier values give the keys that a code path goes on to lock. It is found by matching the
 * values of some traces, with no help from the catalog, so a wrong match costs a wait and never a
 * row. Immutable.
 *
 * <p>A statement's key is the one of its columns whose values vary most. That tells an id from the
 * tenant beside it, and gives a row one name however else a statement picks it out.
 */
public final class KeyFlow {
  /** With more keys than this, nearly any two transactions would have one in common. */
  public static final int MAX_KEYS = 32;

  /** A source is taken only if one in so many of its values goes on to be locked. */
  private static final int WORTHWHILE = 4;

  /** With fewer traces than this, a value that they all have may be chance. */
  private static final int ENOUGH_TRACES = 4;

  /** What the traces show of the order in which rows are locked. */
  public enum Orders {
    /** Two of them locked two rows in opposite orders. */
    OPPOSITE,
    /** Enough of them named several rows, and no two did that. */
    COMPATIBLE,
    UNKNOWN
  }

  /** One column of a statement, whose values are keys of a table. */
  public static final class Source {
    public final String column;
    private final long pattern;

    private Source(long pattern, String column) {
      this.pattern = pattern;
      this.column = column;
    }

    public boolean isOf(TracedStatement statement) {
      return statement.pattern == pattern;
    }
  }

  /** For each pattern of a locking statement, its key; absent if it names no row. */
  private final Map<Long, String> keyColumns = new HashMap<>();

  private final Map<String, Set<String>> keyColumnsOfTables = new HashMap<>();
  private final Map<String, TableName> spellings = new HashMap<>();
  private final Map<String, List<Source>> sources = new HashMap<>();

  /** For each table, the sources of which much goes on to be locked, needed or not. */
  private final Map<String, List<Source>> likelySources = new HashMap<>();

  /**
   * For each table, the keys that nearly every trace has come by, and those that any has locked.
   */
  private final Map<String, Set<String>> shared = new HashMap<>();

  private final Map<String, Set<String>> everLocked = new HashMap<>();

  /** The patterns of the INSERTs that lock something which another transaction could want. */
  private final Set<Long> contestedInserts = new HashSet<>();

  /** For each pattern, whether every trace knew all its keys by the time that it first came. */
  private final Map<Long, Boolean> keysKnownBy = new HashMap<>();

  /** The patterns of the first locks that some trace has followed with another. */
  private final Set<Long> firstOfSeveral = new HashSet<>();

  private final Orders orders;

  KeyFlow(List<Trace> traces) {
    findKeyColumns(traces);
    orders = compareOrders(traces);
    List<Map<String, Set<String>>> locked = new ArrayList<>();
    traces.forEach(trace -> locked.add(lockedKeys(trace)));

    findContestedInserts(traces, locked);
    for (String table : spellings.keySet()) {
      findSources(table, traces, locked);
      findShared(table, traces, locked);
    }
    for (int i = 0; i < traces.size(); i++) {
      findWhenKeysAreKnown(traces.get(i), locked.get(i));
      if (traces.get(i).showsSeveralLocks()) {
        firstOfSeveral.add(traces.get(i).firstLock);
      }
    }
  }

  /** The spelled keys of a table that a transaction has come by so far. */
  public Set<String> keys(Trace trace, String table) {
    return keys(trace, table, Integer.MAX_VALUE);
  }

  /**
   * Whether the transaction knew, before its first lock, each key that it has locked on a table.
   */
  public boolean foresaw(Trace trace, String table) {
    for (TracedStatement statement : trace.statements) {
      boolean locks =
          statement.locksOldRows()
              && statement.locked.stream().anyMatch(each -> each.simpleName().equals(table));
      if (locks
          && !(statement.tableName().equals(table) && keyColumns.containsKey(statement.pattern))) {
        return false;
      }
    }
    Set<String> known = keys(trace, table, firstContestedCall(trace));
    Set<String> locked = new HashSet<>(lockedKeys(trace).getOrDefault(table, Set.of()));
    boolean onlyShared = locked.removeAll(shared.getOrDefault(table, Set.of())) && locked.isEmpty();
    return !trace.truncated && !onlyShared && known.size() <= MAX_KEYS && known.containsAll(locked);
  }

  /**
   * Whether code that begins to lock as this transaction did shows more than one lock. The
   * transaction itself may not: its place in the queue for its first row can close a cycle.
   */
  public boolean showsSeveralLocks(Trace trace) {
    return firstOfSeveral.contains(trace.firstLock);
  }

  /** Whether this statement is an INSERT of a child, or of a key that another may want. */
  public boolean isContestedInsert(Shape shape) {
    return contestedInserts.contains(shape.pattern());
  }

  public Orders orders() {
    return orders;
  }

  /** Whether all the path's keys are known once it has bound this statement for the first time. */
  public boolean keysAreKnownBy(Shape shape) {
    return keysKnownBy.getOrDefault(shape.pattern(), false);
  }

  /** How the path last named a table that it locks; null if it has not been seen to lock it. */
  public @Nullable TableName spelling(String table) {
    return spellings.get(table);
  }

  public List<Source> likelySources(String table) {
    return likelySources.getOrDefault(table, List.of());
  }

  /** Whether the path keeps reading this one row without locking it, as it might its settings. */
  public boolean onlyReads(String table, Object key) {
    String spelled = KeyValues.spell(key);
    return shared.getOrDefault(table, Set.of()).contains(spelled)
        && !everLocked.getOrDefault(table, Set.of()).contains(spelled);
  }

  /** Whether the path names the table's rows by this column, and by no other. */
  public boolean locksBy(String table, String column) {
    return Set.of(column).equals(keyColumnsOfTables.get(table));
  }

  private Set<String> keys(Trace trace, String table, int lastCall) {
    Set<String> keys = new HashSet<>();
    for (Source source : sources.getOrDefault(table, List.of())) {
      for (TracedStatement statement : trace.statements) {
        if (source.isOf(statement) && statement.call <= lastCall) {
          boolean result =
              source.column.startsWith(FetchedRows.PREFIX) && statement.call < lastCall;
          keys.addAll(statement.spelled(result).getOrDefault(source.column, Set.of()));
        }
      }
    }
    keys.removeAll(shared.getOrDefault(table, Set.of()));
    return keys;
  }

  /** Inserts give keys only for a path that does nothing else, since most of theirs are new. */
  private void findKeyColumns(List<Trace> traces) {
    boolean onlyInserts = traces.stream().allMatch(trace -> trace.contestedTables().isEmpty());
    Map<Long, Map<String, Set<String>>> seen = new HashMap<>();
    Map<Long, String> tables = new HashMap<>();
    for (Trace trace : traces) {
      for (TracedStatement statement : trace.statements) {
        if (statement.table != null
            && (statement.locksOldRows() || (statement.mayLock && onlyInserts))) {
          spellings.put(statement.tableName(), statement.table);
          tables.put(statement.pattern, statement.tableName());
          Map<String, Set<String>> columns =
              seen.computeIfAbsent(statement.pattern, unused -> new LinkedHashMap<>());
          statement
              .spelled(false)
              .forEach(
                  (column, values) ->
                      columns.computeIfAbsent(column, unused -> new HashSet<>()).addAll(values));
        }
      }
    }
    // Only the names can decide while there is one row to go by.
    Comparator<Map.Entry<String, Set<String>>> likelier =
        Comparator.<Map.Entry<String, Set<String>>>comparingInt(column -> column.getValue().size())
            .thenComparing(column -> column.getKey().equals("id"))
            .thenComparing(column -> !column.getKey().contains("tenant"));
    seen.forEach(
        (pattern, columns) ->
            columns.entrySet().stream()
                .max(likelier)
                .ifPresent(
                    key -> {
                      keyColumns.put(pattern, key.getKey());
                      keyColumnsOfTables
                          .computeIfAbsent(tables.get(pattern), unused -> new HashSet<>())
                          .add(key.getKey());
                    }));
  }

  private Map<String, Set<String>> lockedKeys(Trace trace) {
    Map<String, Set<String>> keys = new HashMap<>();
    for (TracedStatement statement : trace.statements) {
      String column = keyColumns.get(statement.pattern);
      if (column != null) {
        keys.computeIfAbsent(statement.tableName(), unused -> new HashSet<>())
            .addAll(statement.spelled(false).getOrDefault(column, Set.of()));
      }
    }
    return keys;
  }

  private Orders compareOrders(List<Trace> traces) {
    List<Set<String>> earlier = new ArrayList<>();
    for (Trace trace : traces) {
      Set<String> order = new LinkedHashSet<>();
      for (TracedStatement statement : trace.statements) {
        for (Map<String, Object> row : statement.namedRows()) {
          Object key = row.get(keyColumns.get(statement.pattern));
          if (key != null) {
            order.add(statement.tableName() + "/" + KeyValues.spell(key));
          }
        }
      }
      for (Set<String> other : earlier) {
        if (!inCommon(order, other).equals(inCommon(other, order))) {
          return Orders.OPPOSITE;
        }
      }
      if (order.size() > 1) {
        earlier.add(order);
      }
    }
    return earlier.size() >= ENOUGH_TRACES ? Orders.COMPATIBLE : Orders.UNKNOWN;
  }

  private static List<String> inCommon(Set<String> order, Set<String> other) {
    return order.stream().filter(other::contains).collect(Collectors.toList());
  }

  /** Finds the values that all the traces but one have, or all of a few. */
  private void findShared(String table, List<Trace> traces, List<Map<String, Set<String>>> locked) {
    Map<String, Integer> counts = new HashMap<>();
    Set<String> lockedByAny = new HashSet<>();
    for (int i = 0; i < traces.size(); i++) {
      Set<String> keys = new HashSet<>(locked.get(i).getOrDefault(table, Set.of()));
      lockedByAny.addAll(keys);
      keys.addAll(keys(traces.get(i), table));
      keys.forEach(key -> counts.merge(key, 1, Integer::sum));
    }
    counts.values().removeIf(count -> count < Math.max(ENOUGH_TRACES, traces.size() - 1));
    shared.put(table, counts.keySet());
    everLocked.put(table, lockedByAny);
  }

  private void findContestedInserts(List<Trace> traces, List<Map<String, Set<String>>> locked) {
    Map<Long, Integer> votes = new HashMap<>();
    for (int i = 0; i < traces.size(); i++) {
      Set<String> keys = new HashSet<>();
      locked.get(i).values().forEach(keys::addAll);
      for (TracedStatement insert : traces.get(i).statements) {
        // A victim that fell at a child's INSERT never came to lock that parent.
        boolean lost = traces.get(i).deadlocked && traces.get(i).currentCall().contains(insert);
        if (insert.onlyInserts) {
          boolean contested =
              lost
                  || spellings.containsKey(insert.tableName())
                  || insert.spelled(false).values().stream()
                      .anyMatch(values -> !Collections.disjoint(values, keys));
          votes.merge(insert.pattern, contested ? 1 : -1, Integer::sum);
        }
      }
    }
    votes.values().removeIf(vote -> vote <= 0);
    contestedInserts.addAll(votes.keySet());
  }

  /** The call before which a turn must be taken. */
  private int firstContestedCall(Trace trace) {
    return trace.statements.stream()
        .filter(
            statement -> statement.locksOldRows() || contestedInserts.contains(statement.pattern))
        .mapToInt(statement -> statement.call)
        .findFirst()
        .orElse(Integer.MAX_VALUE);
  }

  /**
   * Takes the source that gives most of the keys still missing, for as long as one is worthwhile.
   */
  private void findSources(
      String table, List<Trace> traces, List<Map<String, Set<String>>> locked) {
    Set<List<Object>> wanted = new HashSet<>();
    // For each pattern and column, the pairs of a trace and a value. Earlier ones win a tie.
    Map<Map.Entry<Long, String>, Set<List<Object>>> candidates = new LinkedHashMap<>();
    for (int i = 0; i < traces.size(); i++) {
      int trace = i;
      locked.get(i).getOrDefault(table, Set.of()).forEach(key -> wanted.add(List.of(trace, key)));
      int lastCall = firstContestedCall(traces.get(i));
      for (TracedStatement statement : traces.get(i).statements) {
        if (statement.call <= lastCall) {
          statement
              .spelled(statement.call < lastCall)
              .forEach(
                  (column, values) ->
                      values.forEach(
                          value ->
                              candidates
                                  .computeIfAbsent(
                                      Map.entry(statement.pattern, column),
                                      unused -> new HashSet<>())
                                  .add(List.of(trace, value))));
        }
      }
    }
    candidates.values().removeIf(given -> WORTHWHILE * common(given, wanted) < given.size());
    likelySources.put(
        table,
        candidates.keySet().stream()
            .map(each -> new Source(each.getKey(), each.getValue()))
            .collect(Collectors.toList()));
    List<Source> found = new ArrayList<>();
    while (!candidates.isEmpty()) {
      Map.Entry<Map.Entry<Long, String>, Set<List<Object>>> best =
          Collections.max(
              candidates.entrySet(),
              Comparator.<Map.Entry<Map.Entry<Long, String>, Set<List<Object>>>>comparingLong(
                      each -> common(each.getValue(), wanted))
                  .thenComparingInt(each -> -each.getValue().size()));
      found.add(new Source(best.getKey().getKey(), best.getKey().getValue()));
      wanted.removeAll(best.getValue());
      candidates.values().removeIf(given -> common(given, wanted) == 0);
    }
    sources.put(table, found);
  }

  private static long common(Set<List<Object>> given, Set<List<Object>> wanted) {
    return given.stream().filter(wanted::contains).count();
  }

  private void findWhenKeysAreKnown(Trace trace, Map<String, Set<String>> locked) {
    Set<Long> seen = new HashSet<>();
    for (TracedStatement read : trace.statements) {
      if (read.mayLock) {
        return;
      } else if (seen.add(read.pattern)) {
        boolean known = true;
        for (String table : locked.keySet()) {
          Set<String> early = keys(trace, table, read.call);
          known &= !early.isEmpty() && early.equals(keys(trace, table, firstContestedCall(trace)));
        }
        keysKnownBy.merge(read.pattern, known, Boolean::logicalAnd);
      }
    }
  }
}
