package dev.lockstep.internal.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** What Java needs to know of a column's type to compare keys as the server does. */
public final class ColumnType {
  /** How values compare. */
  public enum Family {
    /** Integers and decimals, between {@link #min} and {@link #max} at {@link #scale}. */
    NUMBER,
    /** Text that is equal only where every character is, but for padding if {@link #padded}. */
    TEXT,
    /**
     * Text that may be equal across letter case and trailing spaces, and no further. For servers
     * that cannot rank keys.
     */
    CASELESS_TEXT,
    /** Text under any other collation. Only the server can compare it. */
    COLLATED_TEXT,
    /** A UUID, which Java orders by signed halves and no server does. */
    UUID,
    /** Bytes in unsigned order; {@link #padded} if the length is fixed. */
    BINARY,
    DATE,
    /** A date and time with no zone, with {@link #scale} digits after the second. */
    TIMESTAMP,
    /** Anything else. Only the server can compare it. */
    OTHER
  }

  /** Stands for the value in {@link #rankSql}. */
  public static final String VALUE = "\u0000";

  public static final ColumnType UNLIMITED = number(null, null, Integer.MAX_VALUE);

  /** A type that not even the server can be asked to compare. */
  public static final ColumnType UNKNOWN = of(Family.OTHER, 0, null);

  private final Family family;
  private final long length;
  private final int scale;
  private final boolean padded;
  private final @Nullable BigDecimal min;
  private final @Nullable BigDecimal max;
  private final @Nullable String rankSql;
  private final String name;
  private final boolean plainOrder;
  private final long minWhole;
  private final long maxWhole;

  private ColumnType(
      Family family,
      long length,
      int scale,
      boolean padded,
      @Nullable BigDecimal min,
      @Nullable BigDecimal max,
      @Nullable String rankSql,
      String name,
      boolean plainOrder) {
    this.name = name;
    this.plainOrder = plainOrder;
    this.family = family;
    this.length = length;
    this.scale = scale;
    this.padded = padded;
    this.min = min;
    this.max = max;
    minWhole =
        min == null ? Long.MIN_VALUE : min.max(BigDecimal.valueOf(Long.MIN_VALUE)).longValue();
    maxWhole =
        max == null ? Long.MAX_VALUE : max.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
    this.rankSql = rankSql;
  }

  /** A number. One with no limits has null bounds and a scale of {@code Integer.MAX_VALUE}. */
  public static ColumnType number(@Nullable BigDecimal min, @Nullable BigDecimal max, int scale) {
    return new ColumnType(Family.NUMBER, 0, scale, false, min, max, null, "", false);
  }

  public static ColumnType signed(int bits) {
    BigDecimal limit = BigDecimal.valueOf(2).pow(bits - 1);
    return number(limit.negate(), limit.subtract(BigDecimal.ONE), 0);
  }

  public static ColumnType unsigned(int bits) {
    return number(BigDecimal.ZERO, BigDecimal.valueOf(2).pow(bits).subtract(BigDecimal.ONE), 0);
  }

  public static ColumnType decimal(int precision, int scale, boolean signed) {
    BigDecimal max = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    return number(signed ? max.negate() : BigDecimal.ZERO, max, scale);
  }

  /** Text of at most this many characters, or binary of at most this many bytes. */
  public static ColumnType sized(
      Family family, long length, boolean padded, @Nullable String rankSql) {
    return new ColumnType(family, length, 0, padded, null, null, rankSql, "", false);
  }

  /** Any other type. */
  public static ColumnType of(Family family, int scale, @Nullable String rankSql) {
    return new ColumnType(family, 0, scale, false, null, null, rankSql, "", false);
  }

  /** The {@link #rankSql} that casts the value to this SQL type. */
  public static String cast(String type) {
    return "CAST(" + VALUE + " AS " + type + ")";
  }

  /** This type under the name that its database has for it. */
  public ColumnType named(String name) {
    return new ColumnType(family, length, scale, padded, min, max, rankSql, name, plainOrder);
  }

  /** This type of text, under a collation that {@link #ordersAsciiPlainly}. */
  public ColumnType inPlainOrder() {
    return new ColumnType(family, length, scale, padded, min, max, rankSql, name, true);
  }

  /**
   * Whether its index is known to order the hyphen, digits and letters of one case as ASCII does.
   */
  public boolean ordersAsciiPlainly() {
    return plainOrder;
  }

  /** The database's name for the type, with no length; empty if its dialect has no use for one. */
  public String name() {
    return name;
  }

  /** Whether the number lies between {@link #min} and {@link #max}. */
  public boolean holds(long number) {
    return minWhole <= number && number <= maxWhole;
  }

  /** Whether values are UUIDs, which are sixteen fixed bytes where there is no type for them. */
  public boolean holdsUuids() {
    return family == Family.UUID || (family == Family.BINARY && padded && length == 16);
  }

  public boolean isText() {
    return family == Family.TEXT
        || family == Family.CASELESS_TEXT
        || family == Family.COLLATED_TEXT;
  }

  /** Whether the server orders values as Java's {@code compareTo} does. */
  public boolean sortsAsInJava() {
    return !isText() && !holdsUuids();
  }

  public Family family() {
    return family;
  }

  public long length() {
    return length;
  }

  public int scale() {
    return scale;
  }

  public boolean padded() {
    return padded;
  }

  public @Nullable BigDecimal min() {
    return min;
  }

  public @Nullable BigDecimal max() {
    return max;
  }

  /**
   * An expression that turns {@link #VALUE}, which it holds once, into what the column would store.
   * Two values that can name the same row come out equal, and others in the server's order. Null if
   * there is none.
   */
  public @Nullable String rankSql() {
    return rankSql;
  }
}
