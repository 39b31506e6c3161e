package dev.lockstep.internal.recipe;

import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The rows of one parent table that a call needs, each once. */
final class ParentRows {
  final ParentTable table;

  /** How many parents stand above this one. */
  int depth;

  private Map<String, Key> keys = new LinkedHashMap<>();

  ParentRows(ParentTable table) {
    this.table = table;
  }

  /** Adds a row, unless its key is null or cannot be bound. Returns whether it is new. */
  boolean add(Key key) {
    for (int part = 0; part < table.key.size(); part++) {
      if (key.object(part) == null || !key.canAppend(part)) {
        return false;
      }
    }
    return keys.putIfAbsent(lockName(key), key) == null;
  }

  /** The name of the lock that stands for a row, whether or not the row exists. */
  String lockName(Key key) {
    return "row:" + table.label + KeyOrder.spell(key, table.key);
  }

  List<Key> keys() {
    return new ArrayList<>(keys.values());
  }

  /** Drops the rows that need no lock, and puts the rest in key order. */
  void arrange(Transaction transaction, Predicate<String> settled) throws SQLException {
    keys.keySet().removeIf(settled);
    List<Key> given = keys();
    keys = new LinkedHashMap<>();
    for (int row : KeyOrder.forLocking(given, table.key, KeyOrder.ranker(transaction)).rows) {
      keys.put(lockName(given.get(row)), given.get(row));
    }
  }
}
