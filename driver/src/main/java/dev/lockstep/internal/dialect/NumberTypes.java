package dev.lockstep.internal.dialect;

import dev.lockstep.internal.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;

/** The ranges of numeric column types. */
public final class NumberTypes {
  public static final ColumnType UNLIMITED = ColumnType.number(null, null, Integer.MAX_VALUE);

  private NumberTypes() {}

  public static ColumnType signed(int bits) {
    BigDecimal limit = BigDecimal.valueOf(2).pow(bits - 1);
    return ColumnType.number(limit.negate(), limit.subtract(BigDecimal.ONE), 0);
  }

  public static ColumnType unsigned(int bits) {
    return ColumnType.number(
        BigDecimal.ZERO, BigDecimal.valueOf(2).pow(bits).subtract(BigDecimal.ONE), 0);
  }

  public static ColumnType decimal(int precision, int scale, boolean signed) {
    BigDecimal max = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    return ColumnType.number(signed ? max.negate() : BigDecimal.ZERO, max, scale);
  }
}
