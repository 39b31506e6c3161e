package dev.lockstep.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The MariaDB text came from a server. The MySQL texts are written to MySQL's format. */
class InnoDbAccountTest {
  @Test
  void mariaDbListsLocksUnderTheTransactionThatTheyBlock() throws IOException {
    InnoDbAccount account = InnoDbAccount.parse(status("mariadb-10.11"));

    assertThat(account.age).isEqualTo(2);
    assertThat(account.others()).containsExactly(17L);
    assertThat(account.describe(false))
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
    InnoDbAccount account = InnoDbAccount.parse(status("mysql-5.7"));

    assertThat(account.age).isEqualTo(1);
    assertThat(account.seconds()).isEqualTo(12);
    assertThat(account.describe(false))
        .containsExactly(
            "Thread 42 (the victim): INSERT INTO coupon (owner, code) VALUES (?, ...",
            "  holds X gap lock on shop.coupon, index by_owner",
            "  wants X insert intention lock on shop.coupon, index by_owner",
            "Thread 41: INSERT INTO coupon (owner, code) VALUES (?, ?)",
            "  wants X insert intention lock on shop.coupon, index by_owner");
    assertThat(causeIn(account)).isEqualTo(Cause.GAP_LOCK);
  }

  @Test
  void mySql8ListsEveryTransactionOfALongerCycle() throws IOException {
    InnoDbAccount account = InnoDbAccount.parse(status("mysql-8"));

    assertThat(account.others()).containsExactly(21L, 22L);
    assertThat(account.tables()).containsExactly("orders", "订单行", "stock");
    assertThat(account.describe(false))
        .containsSequence(
            "Thread 22: DELETE FROM stock WHERE sku = ?",
            "  holds X record lock on shop.订单行, index PRIMARY",
            "  wants X next-key lock on shop.stock, index by_sku");
    assertThat(String.join("\n", account.describe(true))).contains("hunter2", "hex 80000005");
    assertThat(causeIn(account)).isEqualTo(Cause.TABLE_ORDER);
  }

  @Test
  void aWaitForATableHasNoKnownCause() throws IOException {
    InnoDbAccount account =
        InnoDbAccount.parse(
            status("mysql-5.7")
                .replaceFirst(
                    "RECORD LOCKS.*",
                    "TABLE LOCK table `shop`.`coupon` trx id 9001 lock mode AUTO-INC waiting"));

    assertThat(account.describe(false)).contains("  wants AUTO-INC table lock on shop.coupon");
    assertThat(causeIn(account)).isEqualTo(Cause.UNKNOWN);
  }

  @Test
  void aStatusThatIsCutOffGivesNoAccount() throws IOException {
    String status = status("mysql-5.7");

    for (int length = 0; length < status.lastIndexOf("TRANSACTIONS"); length++) {
      assertThat(InnoDbAccount.parse(status.substring(0, length))).isNull();
    }
    assertThat(InnoDbAccount.parse(status.replace("TRANSACTION (2)", "TRANSACTION (0)"))).isNull();
  }

  private static Cause causeIn(InnoDbAccount account) {
    Loss loss = new Loss(null, new SQLException(), null, 0, null, "");
    return account.cause(new Evidence(loss, List.of(), account, false));
  }

  private static String status(String name) throws IOException {
    try (InputStream text = InnoDbAccountTest.class.getResourceAsStream(name + ".txt")) {
      return new String(text.readAllBytes(), UTF_8).replace("\r\n", "\n");
    }
  }
}
