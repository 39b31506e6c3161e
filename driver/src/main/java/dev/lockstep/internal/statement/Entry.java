package dev.lockstep.internal.statement;

import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Shape;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One SQL text with its values: an entry of a batch, or all of a single execution. */
public final class Entry {
  private final String sql;
  private final Script script;
  private final @Nullable Value @Nullable [] values;

  /** Makes an entry; the values are null for a text that is not prepared. */
  public Entry(String sql, Script script, @Nullable Value @Nullable [] values) {
    this.sql = sql;
    this.script = script;
    this.values = values;
  }

  /** The same text with other values. */
  public Entry with(@Nullable Value[] others) {
    return new Entry(sql, script, others);
  }

  public boolean isPrepared() {
    return values != null;
  }

  public String sql() {
    return sql;
  }

  public List<ParsedStatement> statements() {
    return script.statements();
  }

  public BoundStatement statement(int index) {
    return new BoundStatement(this, statements().get(index));
  }

  /** The distinct statements, in order. */
  List<Shape> shapes() {
    return script.shapes();
  }

  /** The value of a parameter, counted from one; null if it is not set. */
  public @Nullable Value value(int parameter) {
    return values == null || parameter > values.length ? null : values[parameter - 1];
  }

  /** Makes these the statement's values. */
  public void bind(Statement statement) throws SQLException {
    if (values != null) {
      bindTo((PreparedStatement) statement);
    }
  }

  private void bindTo(PreparedStatement statement) throws SQLException {
    // Only where an old value could stay: clearing loses the type that an untyped NULL inherits.
    if (!setsEveryParameter()) {
      statement.clearParameters();
    }
    for (int i = 0; values != null && i < values.length; i++) {
      Value value = values[i];
      if (value != null) {
        value.bind(statement, i + 1);
      }
    }
  }

  /** Adds entries to a statement's batch. Casting it costs as much as binding, so is done once. */
  public static void addAll(List<Entry> entries, Statement statement) throws SQLException {
    PreparedStatement prepared =
        statement instanceof PreparedStatement ? (PreparedStatement) statement : null;
    for (Entry entry : entries) {
      if (entry.values == null || prepared == null) {
        statement.addBatch(entry.sql);
      } else {
        entry.bindTo(prepared);
        prepared.addBatch();
      }
    }
  }

  /** The number of the last parameter that is set. */
  public int valueCount() {
    return values == null ? 0 : values.length;
  }

  /** Whether a parameter before the last one is not set. */
  private boolean hasGap() {
    for (int i = 0; values != null && i < values.length; i++) {
      if (values[i] == null) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is known to have a value for each parameter. */
  private boolean setsEveryParameter() {
    return script.parameterCount() > 0 && valueCount() >= script.parameterCount() && !hasGap();
  }

  /** Notes one use of the values, and says whether it can be repeated. */
  public boolean use() {
    boolean all = true;
    for (int i = 0; values != null && i < values.length; i++) {
      Value value = values[i];
      all &= value == null || value.use();
    }
    return all;
  }

  /** Whether every value can be bound again. */
  public boolean repeatable() {
    boolean all = true;
    for (int i = 0; values != null && i < values.length; i++) {
      Value value = values[i];
      all &= value == null || value.repeatable();
    }
    return all;
  }

  /** Whether the application has changed a value's object since it bound it. */
  public boolean changed() {
    boolean any = false;
    for (int i = 0; values != null && i < values.length; i++) {
      Value value = values[i];
      any |= value != null && value.changed();
    }
    return any;
  }

  /** About how many bytes of heap the entry keeps, a prepared statement's text aside. */
  public long size() {
    if (values == null) {
      return 32 + textSize();
    }
    long size = 56 + 4L * values.length;
    for (Value value : values) {
      size += value == null ? 0 : value.size();
    }
    return size;
  }

  /** The sum of its values' {@link Value#givenSize}. */
  long givenSize() {
    long size = 0;
    for (int i = 0; values != null && i < values.length; i++) {
      Value value = values[i];
      size += value == null ? 0 : value.givenSize();
    }
    return size;
  }

  /** About how many bytes of heap the text and its literals keep. */
  public long textSize() {
    return 128 + 6L * sql.length() + 64L * statements().size() + 160L * script.slotCount();
  }
}
