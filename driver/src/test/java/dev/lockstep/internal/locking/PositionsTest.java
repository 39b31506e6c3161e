package dev.lockstep.internal.locking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PositionsTest {
  private static final ColumnType INTEGER = Steps.integer();
  private static final ColumnType MONEY =
      ColumnType.number(new BigDecimal("-9999.99"), new BigDecimal("9999.99"), 2);
  private static final ColumnType TEXT = ColumnType.sized(Family.TEXT, 3, false, null);
  private static final ColumnType PADDED = ColumnType.sized(Family.TEXT, 3, true, null);

  @Test
  void aNumberHasOnePositionWhateverItsJavaType() {
    for (Object five :
        List.of(
            (byte) 5,
            (short) 5,
            5,
            5L,
            5f,
            5d,
            "5",
            "5.0",
            BigInteger.valueOf(5),
            new BigDecimal("5.000"))) {
      assertThat(exact(INTEGER, five)).as(five.getClass().getName()).isEqualTo(5L);
    }
  }

  @Test
  void aValueThatTheServerMustRoundClampOrConvertHasNone() {
    for (Object value :
        List.of(
            1.5,
            "5x",
            " 5",
            Double.NaN,
            1e17,
            16_777_216f,
            BigInteger.ONE.shiftLeft(63),
            new BigDecimal("1E+999999"),
            new Object())) {
      assertThat(exact(INTEGER, value)).as("%s", value).isNull();
    }
    assertThat(exact(MONEY, new BigDecimal("1.005"))).isNull();
    assertThat(exact(MONEY, 0.1f)).isNull();
    assertThat(exact(TEXT, "long")).isNull();
    assertThat(exact(TEXT, "\ud800")).isNull();
    assertThat(exact(TEXT, 5)).isNull();
    assertThat(exact(ColumnType.sized(Family.COLLATED_TEXT, 9, false, null), "a")).isNull();
  }

  @Test
  void aCastCountsOnlyIfItKeepsTheValue() {
    assertThat(Positions.exact(INTEGER, Steps.key("?::bigint", 5), 0)).isEqualTo(5L);
    assertThat(Positions.exact(MONEY, Steps.key("?::numeric(4,1)", 1.5), 0))
        .isEqualTo(new BigDecimal("1.5"));
    assertThat(Positions.exact(MONEY, Steps.key("?::int", 1.5), 0)).isNull();
    assertThat(Positions.exact(MONEY, Steps.key("?::numeric(4,1)", 1.25), 0)).isNull();
    assertThat(Positions.exact(TEXT, Steps.key("?::varchar(1)", "ab"), 0)).isNull();
  }

  @Test
  void paddingMattersOnlyWhereTheColumnKeepsIt() {
    assertThat(exact(PADDED, "a ")).isEqualTo(exact(PADDED, "a"));
    assertThat(exact(TEXT, "a ")).isNotEqualTo(exact(TEXT, "a"));
    assertThat(exact(ColumnType.sized(Family.BINARY, 2, true, null), new byte[] {1}))
        .isEqualTo(new byte[] {1, 0});
  }

  @Test
  void positionsAscendAsJavaOrdersThem() {
    assertAscending(MONEY, -2, new BigDecimal("-1.5"), 0, "0.01", 9, 10L);
    assertAscending(TEXT, "", "B", "a", "a ", "😀", "ｚ");
    assertAscending(
        ColumnType.sized(Family.BINARY, 2, false, null),
        new byte[0],
        new byte[] {127},
        new byte[] {127, 0},
        new byte[] {-128});
    assertAscending(
        ColumnType.of(Family.UUID, 0, null),
        new UUID(-1, 0),
        new UUID(1, -1),
        new UUID(1, 1),
        "7FFFFFFF-0000-0000-0000-000000000000");
    assertAscending(
        ColumnType.sized(Family.BINARY, 16, true, null),
        new byte[] {-128},
        new byte[] {0, -1},
        new byte[] {127});
    assertAscending(
        ColumnType.of(Family.DATE, 0, null),
        LocalDate.of(1969, 1, 1),
        java.sql.Date.valueOf("2024-02-29"));
  }

  @Test
  void timesThatADriverMayAlterAreLeftToTheServer() {
    ColumnType type =
        ColumnType.of(Family.TIMESTAMP, 3, "CAST(" + ColumnType.VALUE + " AS DATETIME(3))");
    LocalDateTime noon = LocalDateTime.of(2024, 1, 1, 12, 0);

    assertThat(exact(type, noon)).isEqualTo(noon.toEpochSecond(ZoneOffset.UTC));
    assertThat(exact(type, noon.plusNanos(1_000_000))).isNull();
    assertThat(exact(type, Timestamp.valueOf(noon))).isNull();
    assertThat(exact(type, LocalDateTime.MAX)).isNull();
  }

  private static void assertAscending(ColumnType type, Object... values) {
    for (int i = 1; i < values.length; i++) {
      assertThat(Positions.compare(exact(type, values[i - 1]), exact(type, values[i])))
          .as("value %d", i)
          .isNegative();
      assertThat(Positions.compare(exact(type, values[i]), exact(type, values[i - 1])))
          .as("value %d", i)
          .isPositive();
    }
  }

  private static Object exact(ColumnType type, Object value) {
    return Positions.exact(type, Steps.key("?", value), 0);
  }
}
