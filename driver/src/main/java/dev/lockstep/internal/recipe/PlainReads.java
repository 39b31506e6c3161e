package dev.lockstep.internal.recipe;

import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner.RowReader;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The plain reads that recipes make for one call. On InnoDB the first plain read starts the
 * snapshot, and an application whose snapshot is older than its wait for a lock reads stale rows.
 * So a read is made only where it changes nothing, or before the first statement and then rolled
 * back.
 */
final class PlainReads {
  /** The most keys that one call may look up. */
  private static final int MAX_KEYS = 10_000;

  private static final int TERMS_PER_QUERY = 100;

  static final String TOO_EARLY =
      "a read now would have started the transaction's snapshot too early";

  static final String MAY_HAVE_CHANGED =
      "at this isolation, locking a row that changed since the snapshot would fail the transaction";

  private final Transaction transaction;
  private @Nullable Boolean free;
  private boolean startedSnapshot;

  PlainReads(Transaction transaction) {
    this.transaction = transaction;
  }

  /** Whether a read may be made now. */
  boolean allowed() throws SQLException {
    if (free == null) {
      free = transaction.dialect().readsFreely(transaction.hasSnapshot());
    }
    // At SERIALIZABLE a plain read would lock, in no particular order.
    return free || (transaction.untouched() && transaction.dialect().readsFreely(true));
  }

  /** Why a read gave null. */
  String whyNot() throws SQLException {
    return allowed() ? "its keys could not be read, or were more than " + MAX_KEYS : TOO_EARLY;
  }

  /** Gives up any snapshot that the reads started. Call it before taking a row lock or waiting. */
  void finish() throws SQLException {
    if (startedSnapshot) {
      startedSnapshot = false;
      transaction.rollBack();
    }
  }

  /**
   * Whether the rows of a statement can be found by running its WHERE a second time. They cannot
   * with a LIMIT, or an unknown or random function.
   */
  static boolean canFind(BoundStatement statement) {
    Condition where = statement.target().where();
    return statement.target().canBeFound() && (where == null || statement.canAppend(where.sql()));
  }

  /**
   * These columns of the rows that the statements name; null if they are too many or unreadable.
   */
  @Nullable List<Key> find(List<BoundStatement> statements, List<Column> columns)
      throws SQLException {
    return select(
        statements, statement -> statement.target().fromSql(), PlainReads::appendWhere, columns);
  }

  /** These columns of the rows with these keys; null if they are unreadable. */
  @Nullable List<Key> find(ParentTable table, List<Key> rows, List<Column> columns)
      throws SQLException {
    return select(
        rows, key -> table.name.sql(), (key, query) -> key.appendEquals(table.key, query), columns);
  }

  /** Which of the keys have a row; null if that cannot be read. */
  @Nullable BitSet existing(ParentTable table, List<Key> keys) throws SQLException {
    BitSet existing = new BitSet();
    for (int from = 0; from < keys.size(); from += TERMS_PER_QUERY) {
      int to = Math.min(keys.size(), from + TERMS_PER_QUERY);
      // The server says which key each row has, since only it knows how they compare.
      Query query = new Query(transaction.dialect().lockQueries().select() + " CASE");
      for (int i = from; i < to; i++) {
        keys.get(i).appendEquals(table.key, query.append(" WHEN "));
        query.append(" THEN " + i);
      }
      query.append(" END FROM " + table.name.sql() + " WHERE ");
      for (int i = from; i < to; i++) {
        keys.get(i).appendEquals(table.key, query.append(i == from ? "" : " OR "));
      }
      List<Integer> found = read(query, row -> row.getInt(1));
      if (found == null) {
        return null;
      }
      found.forEach(existing::set);
    }
    return existing;
  }

  private <T> @Nullable List<Key> select(
      List<T> terms, Function<T, String> tableOf, BiConsumer<T, Query> writer, List<Column> columns)
      throws SQLException {
    List<Key> keys = new ArrayList<>();
    String select = transaction.dialect().lockQueries().select();
    String list = columns.stream().map(Column::sql).collect(Collectors.joining(", "));
    for (int next = 0; next < terms.size(); ) {
      String table = tableOf.apply(terms.get(next));
      Query query = new Query(select + " DISTINCT " + list + " FROM " + table + " WHERE (");
      int first = next;
      do {
        writer.accept(terms.get(next), query.append(next++ == first ? "" : ") OR ("));
      } while (next < terms.size()
          && next - first < TERMS_PER_QUERY
          && !query.isFull()
          && tableOf.apply(terms.get(next)).equals(table));
      List<List<Object>> rows =
          read(query.append(") LIMIT " + (MAX_KEYS + 1)), row -> values(row, columns.size()));
      if (rows == null || keys.size() + rows.size() > MAX_KEYS) {
        return null;
      }
      rows.stream().filter(row -> row.size() == columns.size()).map(Key::found).forEach(keys::add);
    }
    return keys;
  }

  private <T> @Nullable List<T> read(Query query, RowReader<T> reader) throws SQLException {
    if (!allowed()) {
      return null;
    }
    startedSnapshot |= Boolean.FALSE.equals(free);
    return transaction.quietly(() -> transaction.sql().query(query, reader));
  }

  /** Leaves nulls out: a key with one names no row. */
  private static List<Object> values(ResultSet row, int count) throws SQLException {
    List<Object> values = new ArrayList<>(count);
    for (int i = 1; i <= count; i++) {
      Object value = row.getObject(i);
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }

  private static void appendWhere(BoundStatement statement, Query query) {
    Condition where = statement.target().where();
    if (where == null) {
      query.append("1 = 1");
    } else {
      statement.append(where.sql(), query);
    }
  }
}
