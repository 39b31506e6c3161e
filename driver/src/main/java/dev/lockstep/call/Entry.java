package dev.lockstep.call;

import dev.lockstep.sql.Piece;
import dev.lockstep.sql.Script;
import dev.lockstep.value.Value;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Predicate;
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

  public String sql() {
    return sql;
  }

  public List<Piece> pieces() {
    return script.pieces();
  }

  /** The value of a parameter, counted from one; null if it is not set. */
  public @Nullable Value value(int parameter) {
    return values == null || parameter > values.length ? null : values[parameter - 1];
  }

  /** Makes these the statement's values. */
  public void bind(Statement statement) throws SQLException {
    if (values == null) {
      return;
    }
    PreparedStatement prepared = (PreparedStatement) statement;
    prepared.clearParameters();
    for (int i = 0; i < values.length; i++) {
      Value value = values[i];
      if (value != null) {
        value.bind(prepared, i + 1);
      }
    }
  }

  void addTo(Statement statement) throws SQLException {
    if (values == null) {
      statement.addBatch(sql);
    } else {
      bind(statement);
      ((PreparedStatement) statement).addBatch();
    }
  }

  /** Notes one use of the values, and says whether it can be repeated. */
  public boolean use() {
    return all(Value::use);
  }

  /** Whether every value can be bound again. */
  public boolean repeatable() {
    return all(Value::repeatable);
  }

  /** Whether the application has changed a value's object since it bound it. */
  public boolean changed() {
    return !all(value -> !value.changed());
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

  /** About how many bytes of heap the text and its literals keep. */
  public long textSize() {
    long size = 128 + 6L * sql.length();
    for (Piece piece : pieces()) {
      size += 64 + 160L * piece.slotCount();
    }
    return size;
  }

  private boolean all(Predicate<Value> test) {
    boolean all = true;
    if (values != null) {
      for (Value value : values) {
        all &= value == null || test.test(value);
      }
    }
    return all;
  }
}
