package dev.lockstep.internal.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.FailedCall;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The MariaDB text came from a server. The MySQL texts are written to MySQL's format. */
class InnoDbDeadlockTest {
  @Test
  void mariaDbListsLocksUnderTheTransactionThatTheyBlock() throws IOException {
    InnoDbDeadlock deadlock = InnoDbDeadlock.parse(status("mariadb-10.11"));

    assertThat(deadlock.age).isEqualTo(2);
    assertThat(deadlock.account(false).others).containsExactly(17L);
    assertThat(deadlock.account(false).lines)
        .containsExactly(
            "Thread 18 (the victim): update orders set n=? where id=?",
            "  holds S record lock on shop.orders, index PRIMARY",
            "  wants X record lock on shop.orders, index PRIMARY",
            "Thread 17: update orders set n=? where id=?",
            "  holds S record lock on shop.orders, index PRIMARY",
            "  wants X record lock on shop.orders, index PRIMARY");
  }

  @Test
  void mySql57ListsNothingThatTheFirstHolds() throws IOException {
    InnoDbDeadlock deadlock = InnoDbDeadlock.parse(status("mysql-5.7"));

    assertThat(deadlock.age).isEqualTo(1);
    assertThat(deadlock.account(false).seconds).isEqualTo(12);
    assertThat(deadlock.account(false).lines)
        .containsExactly(
            "Thread 42 (the victim): INSERT INTO coupon (owner, code) VALUES (?, ...",
            "  holds X gap lock on shop.coupon, index by_owner",
            "  wants X insert intention lock on shop.coupon, index by_owner",
            "Thread 41: INSERT INTO coupon (owner, code) VALUES (?, ?)",
            "  wants X insert intention lock on shop.coupon, index by_owner");
    assertThat(causeIn(deadlock)).isEqualTo(Cause.GAP_LOCK);
  }

  @Test
  void mySql8ListsEveryTransactionOfALongerCycle() throws IOException {
    InnoDbDeadlock deadlock = InnoDbDeadlock.parse(status("mysql-8"));

    assertThat(deadlock.account(false).others).containsExactly(21L, 22L);
    assertThat(deadlock.account(false).tables).containsExactly("orders", "订单行", "stock");
    assertThat(deadlock.account(false).lines)
        .containsSequence(
            "Thread 22: DELETE FROM stock WHERE sku = ?",
            "  holds X record lock on shop.订单行, index PRIMARY",
            "  wants X next-key lock on shop.stock, index by_sku");
    assertThat(String.join("\n", deadlock.account(true).lines)).contains("hunter2", "hex 80000005");
    assertThat(causeIn(deadlock)).isEqualTo(Cause.TABLE_ORDER);
  }

  @Test
  void aWaitForATableHasNoKnownCause() throws IOException {
    InnoDbDeadlock deadlock =
        InnoDbDeadlock.parse(
            status("mysql-5.7")
                .replaceFirst(
                    "RECORD LOCKS.*",
                    "TABLE LOCK table `shop`.`coupon` trx id 9001 lock mode AUTO-INC waiting"));

    assertThat(deadlock.account(false).lines)
        .contains("  wants AUTO-INC table lock on shop.coupon");
    assertThat(causeIn(deadlock)).isEqualTo(Cause.UNKNOWN);
  }

  @Test
  void aStatusThatIsCutOffGivesNoAccount() throws IOException {
    String status = status("mysql-5.7");

    for (int length = 0; length < status.lastIndexOf("TRANSACTIONS"); length++) {
      assertThat(InnoDbDeadlock.parse(status.substring(0, length))).isNull();
    }
    assertThat(InnoDbDeadlock.parse(status.replace("TRANSACTION (2)", "TRANSACTION (0)"))).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'secret'",
        "\"secret\"",
        "'it''s secret'",
        "'it\\'s secret'",
        "'a\\', 'secret', 'b\\'",
        "'secret, cut off",
        "_utf8mb4'secret'",
        "x'4242'",
        "0x4242",
        "4242",
        "-42.42e+42",
        ".4242",
        "1 /* secret */",
        "1 /* secret, cut off",
        "1 # it's\n, 'secret'",
        "1 -- secret",
        "'`', 'secret', '`'",
        "'\nsecret\n'",
        "/*!50000 'secret' */"
      })
  void noValueSurvives(String value) {
    InnoDbTransaction transaction = new InnoDbTransaction();
    transaction.read("MySQL thread id 1, OS thread handle 2, query id 3");
    transaction.read("UPDATE t1 SET `c 2` = " + value);

    assertThat(transaction.masked())
        .startsWith("UPDATE t1 SET `c 2` =")
        .doesNotContain("secret", "42");
  }

  private static Cause causeIn(InnoDbDeadlock deadlock) {
    FailedCall failed = new FailedCall(null, new SQLException(), null, 0);
    return new InnoDbAnalysis(
            deadlock, new Cycle(failed, session -> List.of(), deadlock.account(false), false))
        .cause();
  }

  private static String status(String name) throws IOException {
    try (InputStream text = InnoDbDeadlockTest.class.getResourceAsStream(name + ".txt")) {
      return new String(text.readAllBytes(), UTF_8).replace("\r\n", "\n");
    }
  }
}
