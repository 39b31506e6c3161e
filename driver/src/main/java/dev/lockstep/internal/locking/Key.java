package dev.lockstep.internal.locking;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that name one row, by their place in the primary key. */
public final class Key {
  /** The statement whose operands give the key; null if the key was read from the database. */
  private final @Nullable BoundStatement statement;

  /** The statement's operands, or else the objects that the driver returned. */
  private final List<?> parts;

  private Key(@Nullable BoundStatement statement, List<?> parts) {
    this.statement = statement;
    this.parts = parts;
  }

  /** A key that a statement gives. */
  public static Key of(BoundStatement statement, List<Operand> operands) {
    return new Key(statement, operands);
  }

  /** A key that was read from the database. */
  public static Key found(List<Object> values) {
    return new Key(null, values);
  }

  /** The key made of these parts of another. */
  public static Key parts(Key whole, int[] parts) {
    List<Object> picked = new ArrayList<>(parts.length);
    for (int part : parts) {
      picked.add(whole.parts.get(part));
    }
    return new Key(whole.statement, picked);
  }

  /** The value before any cast: null for NULL, and of no known class if it is unknown. */
  public @Nullable Object object(int part) {
    return statement == null ? parts.get(part) : statement.object(operand(part).slot());
  }

  /** Whether the driver sends the value as it is. */
  public boolean plain(int part) {
    return statement == null || statement.plain(operand(part).slot());
  }

  public @Nullable String castType(int part) {
    return statement == null ? null : operand(part).castType();
  }

  /** Whether the statement stores this key, rather than only looking for it. */
  public boolean stored() {
    Shape.Kind kind = statement == null ? null : statement.shape().kind();
    return kind == Shape.Kind.UPSERT || kind == Shape.Kind.INSERT;
  }

  public boolean canAppend(int part) {
    return statement == null || statement.canAppend(operand(part).sql());
  }

  public void append(int part, Query query) {
    if (statement == null) {
      query.append((prepared, index) -> prepared.setObject(index, parts.get(part)));
    } else {
      statement.append(operand(part).sql(), query);
    }
  }

  /** Appends the test that these columns equal the key. */
  public void appendEquals(List<Column> columns, Query query) {
    for (int part = 0; part < columns.size(); part++) {
      append(part, query.append((part == 0 ? "" : " AND ") + columns.get(part).sql() + " = "));
    }
  }

  private Operand operand(int part) {
    return (Operand) parts.get(part);
  }
}
