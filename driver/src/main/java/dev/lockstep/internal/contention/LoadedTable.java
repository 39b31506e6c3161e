package dev.lockstep.internal.contention;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Where one kind gets the keys of the rows that it locks in one table. That is found by matching
 * values, with no help from the catalog. {@link LoadedKeys} guards it.
 */
public final class LoadedTable {
  private static final int MAX_SOURCES = 8;
  private static final double MEMORY = 0.75;
  private static final double ENOUGH = 0.9;

  public final TableName name;

  /** Whether the kind also inserts into the table, so that a key may have no row yet. */
  public volatile boolean inserts;

  /** Whether it only ever deletes the rows. */
  public volatile boolean deletes = true;

  /** Whether it only ever updates them, and has no locking read. */
  public volatile boolean onlyUpdates = true;

  /** Whether it only ever updates them by the same columns, and takes no other lock in between. */
  public volatile boolean updatesInOneRun = true;

  /** For each way in which the kind locks rows, all the columns that choose them. */
  public final Set<Set<String>> chosenBy = new CopyOnWriteArraySet<>();

  /** The columns in which the rows of one transaction have differed. */
  private final Set<String> varying = new HashSet<>();

  private volatile boolean givenUp;
  private final List<KeySource> sources = new ArrayList<>();
  private double locked;
  private double foreseen;
  private boolean helps;
  private boolean everDeletes;

  LoadedTable(TableName name) {
    this.name = name;
  }

  /** Notes that its rows cannot be locked ahead without harm, which leaves it to the next cure. */
  public void giveUp() {
    givenUp = true;
  }

  /** Whether the rows that it locks are all known by the time of its first lock. */
  boolean isForeseen() {
    return !givenUp && locked > 0 && foreseen >= ENOUGH * locked;
  }

  /** Whether it takes its locks otherwise than at once and in key order. */
  boolean needsHelp() {
    return helps;
  }

  /** Whether the keys come from plain reads of the table, as the setting first assumes. */
  boolean isReadFirst() {
    return sources.stream().anyMatch(source -> source.readsTable && source.isEverLocked());
  }

  /** Whether it deletes rows and inserts others, so that those which were loaded may be gone. */
  boolean isReplaced() {
    return inserts && everDeletes;
  }

  /** The keys that these statements have given. */
  List<Map<String, Object>> keysIn(List<RecordedStatement> statements, boolean presumed) {
    List<Map<String, Object>> keys = new ArrayList<>();
    for (KeySource source : sources) {
      int execution = 0;
      for (RecordedStatement statement : statements) {
        if (statement.pattern == source.pattern && source.isLocked(execution++, presumed)) {
          keys.addAll(source.keysIn(statement.loadedRows()));
        }
      }
    }
    return keys;
  }

  /** Adds what all its rows share and no read gave, such as a warehouse, from its first lock. */
  void complete(List<Map<String, Object>> keys, List<RecordedStatement> statements) {
    for (RecordedStatement statement : statements) {
      if (statement.locksOldRows()
          && statement.tableName().equals(name.simpleName())
          && !statement.values.isEmpty()) {
        Map<String, Object> first = statement.namedRows().get(0);
        first.keySet().removeAll(varying);
        for (Map<String, Object> key : keys) {
          if (statement.columns.containsAll(key.keySet())) {
            first.forEach(key::putIfAbsent);
          }
        }
        return;
      }
    }
  }

  /**
   * Learns from one transaction.
   *
   * @param whole whether it ran to its end. If not, a row that it left alone shows nothing.
   */
  void study(List<RecordedStatement> statements, boolean whole) {
    Map<List<String>, List<Map<String, Object>>> byColumns = new LinkedHashMap<>();
    List<RecordedStatement> locks = new ArrayList<>();
    for (RecordedStatement statement : statements) {
      if (statement.locks(name.simpleName())) {
        inserts |= statement.inserts();
        if (statement.locksOldRows() && !statement.shared) {
          locks.add(statement);
          if (chosenBy.size() < MAX_SOURCES) {
            chosenBy.add(statement.chosenBy);
          }
          deletes &= statement.kind == Shape.Kind.DELETE;
          onlyUpdates &= statement.kind == Shape.Kind.UPDATE;
          everDeletes |= statement.kind == Shape.Kind.DELETE;
          byColumns
              .computeIfAbsent(statement.columns, unused -> new ArrayList<>())
              .addAll(statement.namedRows());
        }
      }
    }
    // A kind that sometimes leaves the table alone has only read those rows.
    int firstCall = locks.isEmpty() ? Integer.MAX_VALUE : locks.get(0).call;
    List<RecordedStatement> before = new ArrayList<>(statements);
    before.removeIf(statement -> statement.call > firstCall);
    List<Map<String, Object>> rows = new ArrayList<>();
    byColumns.values().forEach(rows::addAll);
    sources.forEach(source -> count(source, before, rows, whole));
    if (locks.isEmpty()) {
      return;
    }
    updatesInOneRun &= isOneRun(locks, statements);
    List<Map<String, Object>> known = new ArrayList<>();
    before.stream().filter(locks::contains).forEach(own -> known.addAll(own.namedRows()));
    long unnamed =
        locks.stream()
            .filter(
                each ->
                    each.neverWaits
                        || each.values.isEmpty()
                        || !each.tableName().equals(name.simpleName()))
            .count();
    locked = MEMORY * locked + unnamed;
    foreseen *= MEMORY;
    boolean several = false;
    for (List<Map<String, Object>> group : byColumns.values()) {
      if (!group.isEmpty() && !group.get(0).isEmpty()) {
        several |= explain(group, before, known, whole) > 1;
      }
    }
    boolean alreadyOrdered =
        locks.stream().allMatch(each -> each.ordered && each.call == firstCall);
    boolean sharesFirst =
        before.stream().anyMatch(each -> each.shared && each.locks(name.simpleName()));
    helps |= (several && !alreadyOrdered) || sharesFirst || insertsChildFirst(before, rows);
  }

  private boolean isOneRun(List<RecordedStatement> locks, List<RecordedStatement> statements) {
    RecordedStatement first = locks.get(0);
    return statements
        .subList(statements.indexOf(first), statements.indexOf(locks.get(locks.size() - 1)) + 1)
        .stream()
        .filter(each -> each.mayLock)
        .allMatch(
            each ->
                each.kind == Shape.Kind.UPDATE
                    && each.locked.equals(List.of(name))
                    && each.columns.equals(first.columns));
  }

  /** Finds sources for rows that are named by the same columns. Returns how many rows they are. */
  private int explain(
      List<Map<String, Object>> rows,
      List<RecordedStatement> before,
      List<Map<String, Object>> ofFirstCall,
      boolean whole) {
    for (String column : rows.get(0).keySet()) {
      if (KeyValues.distinct(rows, List.of(column)).size() > 1) {
        varying.add(column);
      }
    }
    List<String> leading = List.of(KeyValues.leadingColumn(rows));
    Set<String> all = KeyValues.distinct(rows, leading);
    Set<String> unexplained = new HashSet<>(all);
    unexplained.removeAll(KeyValues.distinct(keysIn(before, !whole), leading));
    while (!unexplained.isEmpty() && sources.size() < MAX_SOURCES) {
      KeySource found =
          KeySources.find(
              name.simpleName(), rows, leading.get(0), unexplained, before, whole, sources);
      if (found == null) {
        break;
      }
      sources.add(found);
      count(found, before, rows, whole);
      unexplained.removeAll(KeyValues.distinct(keysIn(before, !whole), leading));
    }
    unexplained.removeAll(KeyValues.distinct(ofFirstCall, leading));
    if (sources.size() == MAX_SOURCES) {
      sources.removeIf(source -> !source.isEverLocked());
    }
    locked += all.size();
    foreseen += all.size() - unexplained.size();
    return KeyValues.distinct(rows, rows.get(0).keySet()).size();
  }

  private static void count(
      KeySource source,
      List<RecordedStatement> before,
      List<Map<String, Object>> rows,
      boolean whole) {
    Set<String> lockedKeys = KeyValues.distinct(rows, source.columns.keySet());
    int execution = 0;
    for (RecordedStatement statement : before) {
      if (statement.pattern == source.pattern) {
        Set<String> keys =
            KeyValues.distinct(source.keysIn(statement.loadedRows()), source.columns.keySet());
        int given = keys.size();
        keys.retainAll(lockedKeys);
        if (given > 0 && (whole || keys.size() == given)) {
          source.count(execution, given, keys.size());
        }
        execution++;
      }
    }
  }

  /** Whether an earlier insert into another table holds a value of these rows, as a child does. */
  private boolean insertsChildFirst(
      List<RecordedStatement> before, List<Map<String, Object>> rows) {
    if (rows.isEmpty() || rows.get(0).isEmpty()) {
      return false;
    }
    Set<String> keys = KeyValues.distinct(rows, List.of(KeyValues.leadingColumn(rows)));
    return before.stream()
        .filter(statement -> statement.inserts() && !statement.locks(name.simpleName()))
        .anyMatch(insert -> insert.namesAny(keys));
  }
}
