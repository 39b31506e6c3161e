package dev.lockstep.internal.replay;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which columns may move, by the writes that a code path has sent. */
class GuardedCountersTest {
  private static final String TAKE = "stock = stock - ? WHERE id = 1 AND stock >= ?";
  private static final TableName PRODUCT =
      script("DELETE FROM product").shapes().get(0).written().get(0);
  private static final TableFacts FACTS =
      new TableFacts(
          List.of(
              new Column("stock", "stock", ColumnType.signed(32), Set.of()),
              new Column("weight", "weight", ColumnType.decimal(9, 2, true), Set.of())),
          List.of(),
          Set.of());

  private PathMemory path = new PathMemory();

  private static Script script(String sql) {
    return Script.of(sql, MySqlSyntax.of(true, false));
  }

  private void update(String rest, Object... objects) {
    String sql = "UPDATE product SET " + rest;
    Value[] values =
        Arrays.stream(objects)
            .map(object -> Value.of(object, (statement, i, each) -> statement.setObject(i, each)))
            .toArray(Value[]::new);
    Call call = new Call(null, null, Set.of(), new Entry(sql, script(sql), values), true);
    path.note(call.shapes().get(0), call);
  }

  private String mayMove() {
    return GuardedCounters.mayMove(path.writesTo(PRODUCT), use -> true, FACTS).stream()
        .sorted()
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stock = stock - 3 WHERE stock >= 3                          | stock
          stock = stock - 3 WHERE stock >= 5                          | stock
          stock = stock - 3 WHERE stock > 2                           | stock
          stock = stock + -3 WHERE stock + -3 >= 0                    | stock
          stock = stock - 3 WHERE stock - held >= 3                   | stock
          stock = stock + 3 WHERE stock + 3 <= quota                  | stock
          stock = stock + 1 WHERE stock < quota                       | stock
          stock = stock - 3, sold = sold + 3, at = now() WHERE stock >= 3   | at sold stock
          stock = stock - 3, points = points - 3 WHERE stock >= 3     | stock
          stock = stock - 3, price = 5 WHERE stock >= 3               | stock
          stock = stock - 3, v = v + 1 WHERE stock >= 3 AND v = 0     | stock
          stock = stock - 3 WHERE stock >= 2                          | ''
          stock = stock - 3 WHERE stock > 1                           | ''
          stock = stock - 3 WHERE stock + 3 >= 0                      | ''
          stock = stock - 3 WHERE stock <= 3                          | ''
          stock = stock + 3 WHERE stock >= 3                          | ''
          stock = stock + 3 WHERE stock <= 99                         | ''
          stock = stock - 0 WHERE stock >= 0                          | ''
          weight = weight - 1 WHERE weight > 0                        | ''
          weight = weight - 0.5 WHERE weight >= 0.50                  | weight
          """)
  void aGuardMustCoverTheAmount(String write, String columns) {
    update(write);

    assertThat(mayMove()).isEqualTo(columns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stock = stock - 3 WHERE stock >= 3      | stock = stock + 3         | stock
          stock = stock - 3 WHERE stock >= 3      | price = 5                 | stock
          stock = stock - 3 WHERE stock >= 3      | stock = stock - 3         | ''
          stock = stock - 3 WHERE stock >= 3      | stock = 7                 | ''
          stock = stock - 3 WHERE stock >= 3      | price = 5 WHERE stock = 7 | ''
          stock = stock + 3 WHERE stock + 3 <= 99 | stock = stock + 3         | ''
          stock = stock + 3 WHERE stock + 3 <= 99 | stock = stock - 3         | ''
          """)
  void anotherWriteMayTrustTheCounter(String guarded, String other, String columns) {
    update(guarded);
    update(other);

    assertThat(mayMove()).isEqualTo(columns);
  }

  @Test
  void oneAmountThatIsNotCoveredOrNotKnownEndsIt() {
    for (Object amount : new Object[] {4, "3", null, Double.NaN, new BigDecimal("1E-999999999")}) {
      path = new PathMemory();
      update(TAKE, 3L, new BigDecimal("3.0"));
      assertThat(mayMove()).isEqualTo("stock");

      update(TAKE, amount, 3);
      assertThat(mayMove()).as("%s", amount).isEmpty();
    }
  }

  @Test
  void onlyThePresentTimeMayMove() {
    OffsetDateTime now = OffsetDateTime.now(ZoneOffset.ofHours(8));
    for (Object time :
        List.of(
            now,
            now.toString().replace('T', ' '),
            Timestamp.from(Instant.now()).toString(),
            Calendar.getInstance(),
            System.currentTimeMillis())) {
      update("at = ?, " + TAKE, time, 3, 3);
      assertThat(mayMove()).as("%s", time).isEqualTo("at stock");
    }
    for (Object other : List.of(now.plusHours(1), LocalDateTime.MAX, "2020-13-45 10:00 or so", 7)) {
      path = new PathMemory();
      update("at = ?, " + TAKE, other, 3, 3);
      assertThat(mayMove()).as("%s", other).isEqualTo("stock");
    }
  }

  @Test
  void aPathWithTooManyColumnsKeepsNone() {
    update(TAKE, 3, 3);
    update(IntStream.range(0, 500).mapToObj(i -> "c" + i + " = 1").collect(joining(", ")));
    path.committed();

    assertThat(path.hasCounters()).isFalse();
    assertThat(path.writesTo(PRODUCT)).isEmpty();
  }
}
