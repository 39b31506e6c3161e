package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.query.Parameter;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.SetterWith;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.statement.ValueKind;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Sorted batches as {@code UPDATE … FROM unnest(…)}.
 *
 * <p>Only prepared batches go this way, and not on a table with child tables or domains, whose
 * facts one short check cannot cover.
 */
final class PostgresArrayWrites implements ArrayWrites {
  /** Dates and times are left out: pgjdbc sends some with no type, and rounds others. */
  private static final Map<Class<?>, String> BY_CLASS =
      Map.of(
          Short.class,
          "int2",
          Integer.class,
          "int4",
          Long.class,
          "int8",
          BigDecimal.class,
          "numeric",
          Boolean.class,
          "bool",
          String.class,
          "varchar",
          UUID.class,
          "uuid");

  private static final Map<Integer, String> BY_SQL_TYPE =
      Map.of(
          Types.SMALLINT,
          "int2",
          Types.INTEGER,
          "int4",
          Types.BIGINT,
          "int8",
          Types.NUMERIC,
          "numeric",
          Types.DECIMAL,
          "numeric",
          Types.BOOLEAN,
          "bool",
          Types.VARCHAR,
          "varchar");

  private final boolean typesStrings;

  /** With {@code stringtype=unspecified}, the driver leaves the type of a string to the server. */
  PostgresArrayWrites(boolean typesStrings) {
    this.typesStrings = typesStrings;
  }

  @Override
  public @Nullable String typeOf(Value value) {
    Object object = value.object();
    Integer given = SetterWith.sqlTypeOf(value);
    String type =
        object != null
            ? BY_CLASS.get(object.getClass())
            : given != null ? BY_SQL_TYPE.get(given) : null;
    boolean asItsClass =
        object == null
            || (ValueKind.of(value) != null
                && (given == null
                    || object instanceof UUID
                    || Objects.equals(type, BY_SQL_TYPE.get(given))));
    return asItsClass && (typesStrings || !"varchar".equals(type)) ? type : null;
  }

  @Override
  public @Nullable Query startGuarded(String commands, TableName name, TableId id, boolean first) {
    return PostgresCatalog.guard(commands, name, id, first);
  }

  /** The subqueries hide the arrays' lengths, so that the server keeps one plan for all. */
  @Override
  public void appendRows(List<Parameter> arrays, List<String> columns, Query query) {
    query.append("ROWS FROM (");
    for (int i = 0; i < arrays.size(); i++) {
      query
          .append(i == 0 ? "" : ", ")
          .append("pg_catalog.unnest((SELECT ")
          .append(arrays.get(i))
          .append("))");
    }
    query.append(") lockstep_entries (" + String.join(", ", columns) + ")");
  }

  /**
   * Rows are locked in the arrays' order only if the plan loops over those and looks each key up.
   * ANY rules out a hash join and a merge join. The subquery never runs, since no key is NULL. But
   * it looks so costly that the planner would not test it on every row of a table of even two.
   */
  @Override
  public String lookUp(Column key, String column) {
    return key.sql()
        + " = ANY (ARRAY[COALESCE("
        + column
        + ", (SELECT "
        + column
        + " FROM pg_catalog.generate_series(1, 10000) g WHERE g = 0))])";
  }
}
