package dev.lockstep.internal.risk;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The rows that a transaction has inserted. No other can hold a lock on them. */
final class NewRows {
  private final Set<Row> inserted = new HashSet<>();
  private final Set<Row> older = new HashSet<>();

  /** By table, how many inserted rows have a generated key that no statement has named yet. */
  private final Map<String, Integer> unnamed = new HashMap<>();

  void insert(Table table, Step step) {
    for (Map<String, Object> values :
        step.rows.isEmpty() ? List.of(Map.<String, Object>of()) : step.rows) {
      Row key = Row.of(table.name, table.key, values);
      if (key == null) {
        unnamed.merge(table.name, 1, Integer::sum);
      } else {
        inserted.add(key);
      }
      Row unique = Row.of(table.name, otherUnique(table, step.columns), values);
      if (unique != null) {
        inserted.add(unique);
      }
    }
  }

  /** A primary key that first appears after a row was given one is taken to be that row's. */
  boolean contains(Table table, List<String> columns, Row row) {
    if (!inserted.contains(row)
        && older.add(row)
        && table.isKey(columns)
        && unnamed.getOrDefault(table.name, 0) > 0) {
      unnamed.merge(table.name, -1, Integer::sum);
      inserted.add(row);
    }
    return inserted.contains(row);
  }

  private static List<String> otherUnique(Table table, List<String> given) {
    return given.stream()
        .filter(column -> table.isUnique(column) && !table.key.contains(column))
        .collect(Collectors.toList());
  }
}
