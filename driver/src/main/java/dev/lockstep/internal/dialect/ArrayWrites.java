package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Parameter;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one session takes a whole sorted batch as one write, with an array for each parameter. */
public interface ArrayWrites {
  /**
   * The SQL type that the driver sends this value as; null if no array is sure to hold the same.
   */
  @Nullable String typeOf(Value value);

  /**
   * Starts a text with these commands, and then with some that lock the table as a write would.
   * They fail unless the table still has this id. Returns null if the table cannot be written this
   * way.
   *
   * @param first whether the text will be the first of its transaction
   */
  @Nullable Query startGuarded(String commands, TableName name, TableId id, boolean first);

  /** Appends a table with a row for each element of the arrays, and a column for each array. */
  void appendRows(List<Parameter> arrays, List<String> columns, Query query);

  /** The test that joins a key column to a column of those rows, so as to follow their order. */
  String lookUp(Column key, String column);
}
