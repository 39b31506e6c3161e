package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Makes the steps and keys of a batch with no database. */
public final class Steps {
  private Steps() {}

  public static Shape shape(String sql, Syntax syntax) {
    return script(sql, syntax).statements().get(0).shape();
  }

  /** One step for each list of parameters. */
  public static List<BoundStatement> of(String sql, List<? extends List<?>> entries) {
    return BoundStatement.of(entries(sql, entries));
  }

  public static List<Entry> entries(String sql, List<? extends List<?>> entries) {
    Script script = script(sql, PostgresSyntax.of(false));
    List<Entry> batch = new ArrayList<>();
    for (List<?> entry : entries) {
      Value[] values =
          entry.stream()
              .map(
                  value ->
                      Value.of(
                          value, (statement, index, object) -> statement.setObject(index, object)))
              .toArray(Value[]::new);
      batch.add(new Entry(sql, script, values));
    }
    return batch;
  }

  /** The key that a WHERE on {@code id} gives, such as {@code ?::int}. */
  public static Key key(String operand, Object value) {
    BoundStatement step =
        of("DELETE FROM t WHERE id = " + operand, List.of(Collections.singletonList(value))).get(0);
    return Key.of(step, List.of(step.target().where().equalities().get("id")));
  }

  public static Column column(String name, ColumnType type, Column.Mark... marks) {
    return new Column(name, name, type, Set.of(marks));
  }

  public static ColumnType integer() {
    return ColumnType.number(
        BigDecimal.valueOf(Long.MIN_VALUE), BigDecimal.valueOf(Long.MAX_VALUE), 0);
  }

  public static KeyOrder order(int... ids) throws SQLException {
    List<Key> keys = Arrays.stream(ids).mapToObj(id -> Key.found(List.of(id))).toList();
    return forSorting(keys, List.of(column("id", integer())), values -> null);
  }

  private static Script script(String sql, Syntax syntax) {
    return Script.of(sql, syntax);
  }

  static KeyOrder forSorting(List<Key> keys, List<Column> columns, KeyOrder.Ranker ranker)
      throws SQLException {
    return KeyOrder.forLocking(keys, columns, ranker).sortable(keys, columns, ranker);
  }
}
