package dev.lockstep.internal.sql;

import org.jspecify.annotations.Nullable;

/** A place where a statement holds a value: a parameter or a literal. */
public final class Slot {
  private final int parameter;
  private final String sql;
  private final @Nullable Object value;

  private Slot(int parameter, String sql, @Nullable Object value) {
    this.parameter = parameter;
    this.sql = sql;
    this.value = value;
  }

  static Slot ofParameter(int parameter) {
    return new Slot(parameter, "?", null);
  }

  static Slot ofLiteral(String sql, @Nullable Object value) {
    return new Slot(0, sql, value);
  }

  /** Returns the JDBC index within the whole text, from 1, or 0 for a literal. */
  public int parameter() {
    return parameter;
  }

  /** Returns the literal as written, with its sign and prefix; {@code ?} for a parameter. */
  public String literalSql() {
    return sql;
  }

  /** Returns a {@code BigDecimal}, {@code String} or {@code byte[]}, or null when unsure. */
  public @Nullable Object literalValue() {
    return value instanceof byte[] ? ((byte[]) value).clone() : value;
  }
}
