package dev.lockstep.internal.sql;

import org.jspecify.annotations.Nullable;

/** One slot, perhaps in parentheses or cast to a type. */
public final class Operand {
  private final int slot;
  private final Fragment sql;
  private final @Nullable String castType;

  Operand(int slot, Fragment sql, @Nullable String castType) {
    this.slot = slot;
    this.sql = sql;
    this.castType = castType;
  }

  public int slot() {
    return slot;
  }

  public Fragment sql() {
    return sql;
  }

  /** Returns the type in lower case, with any length: {@code varchar(20)}. */
  public @Nullable String castType() {
    return castType;
  }

  @Override
  public String toString() {
    return "#" + slot + (castType == null ? "" : "::" + castType);
  }
}
