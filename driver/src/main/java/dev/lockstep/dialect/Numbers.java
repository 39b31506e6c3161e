package dev.lockstep.dialect;

import dev.lockstep.catalog.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;

/** The ranges of numeric column types. */
final class Numbers {
  static final ColumnType UNLIMITED = ColumnType.number(null, null, Integer.MAX_VALUE);

  private Numbers() {}

  static ColumnType signed(int bits) {
    BigDecimal limit = BigDecimal.valueOf(2).pow(bits - 1);
    return ColumnType.number(limit.negate(), limit.subtract(BigDecimal.ONE), 0);
  }

  static ColumnType unsigned(int bits) {
    return ColumnType.number(
        BigDecimal.ZERO, BigDecimal.valueOf(2).pow(bits).subtract(BigDecimal.ONE), 0);
  }

  static ColumnType decimal(int precision, int scale, boolean signed) {
    BigDecimal max = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    return ColumnType.number(signed ? max.negate() : BigDecimal.ZERO, max, scale);
  }
}
