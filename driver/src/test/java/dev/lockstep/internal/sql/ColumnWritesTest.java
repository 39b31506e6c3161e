package dev.lockstep.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.sql.ColumnWrites.Form;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnWritesTest {
  private static ColumnWrites of(String sql) {
    return Script.of(sql, MySqlSyntax.of(true, false)).shapes().get(0).columnWrites();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stock - ?                            | ADDS  | -1
          (p.stock-?)                          | ADDS  | -1
          ? + `Stock`                          | ADDS  | 1
          stock + -?                           | ADDS  | -1
          stock - (-?)                         | ADDS  | 1
          IFNULL(stock, 0) + ?                 | ADDS  | 1
          stock - CAST(? AS SIGNED)            | ADDS  | -1
          ?                                    | VALUE | 1
          now(6)                               | CLOCK | 1
          CAST(CURRENT_TIMESTAMP AS DATETIME)  | CLOCK | 1
          UNIX_TIMESTAMP()                     | CLOCK | 1
          UNIX_TIMESTAMP(?)                    | OTHER | 1
          now() + INTERVAL 1 DAY               | OTHER | 1
          ? - stock                            | OTHER | 1
          sold - ?                             | OTHER | 1
          stock - ? * 2                        | OTHER | 1
          stock * -?                           | OTHER | 1
          stock + stock - ?                    | OTHER | 1
          COALESCE(?, stock) - ?               | OTHER | 1
          GREATEST(stock - ?, 0)               | OTHER | 1
          stock - ?, stock = ?                 | OTHER | 1
          """)
  void tellsHowAColumnGetsItsValue(String value, Form form, int sign) {
    ColumnWrites writes = of("UPDATE product p SET stock = " + value + " WHERE id = ?");

    assertThat(writes.changes).hasSize(1);
    assertThat(writes.changes.get(0).form).isEqualTo(form);
    assertThat(writes.changes.get(0).sign).isEqualTo(sign);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stock >= ?              | {stock=1}          | {1=-1} | false
          ? < stock               | {stock=1}          | {1=-1} | true
          stock - (held + ?) >= 0 | {stock=1, held=-1} | {1=-1, 2=-1} | false
          sold + ? <= quota       | {sold=-1, quota=1} | {1=-1} | false
          """)
  void readsAnInequalityAsASumThatIsNotNegative(
      String term, String columns, String slots, boolean strict) {
    ColumnWrites writes =
        of("UPDATE product SET stock = stock - ? WHERE (" + term + " AND id = ?)");

    assertThat(writes.bounds).hasSize(1);
    assertThat(writes.bounds.get(0).columns).hasToString(columns);
    assertThat(writes.bounds.get(0).slots).hasToString(slots);
    assertThat(writes.bounds.get(0).strict).isEqualTo(strict);
    assertThat(writes.tested).containsExactly("id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stock = ?",
        "stock <> ?",
        "stock <=> ?",
        "NOT stock >= ?",
        "stock >= ? OR id = 1",
        "stock >= ? IS FALSE",
        "stock >= ? = 0",
        "stock * 2 >= ?",
        "stock"
      })
  void anyOtherTermOnlyTestsTheColumn(String term) {
    ColumnWrites writes = of("UPDATE product SET stock = stock - ? WHERE " + term);

    assertThat(writes.mayBeGuarded()).isFalse();
    assertThat(writes.tested).contains("stock");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM product WHERE id = ?",
        "REPLACE INTO product (id) VALUES (?)",
        "UPDATE product p JOIN line l ON l.id = p.id SET p.sold = 1"
      })
  void someWritesMaySetAnyColumn(String sql) {
    assertThat(of(sql).anyColumn).isTrue();
  }
}
