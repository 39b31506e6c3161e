package dev.lockstep.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeyFlowTest {
  private Client client;

  @BeforeEach
  void connect() throws Exception {
    client = new Client();
  }

  private static String write(String table, int id) {
    return "UPDATE " + table + " SET n = n + 1 WHERE tenant_id = 1 AND id = " + id;
  }

  private Client read(int one, int other) {
    return client.run(
        "SELECT n FROM item WHERE tenant_id = 1 AND id IN (" + one + ", " + other + ")");
  }

  @Test
  void keysComeFromTheParametersOfAnEarlierReadAndTheTenantIsNone() {
    read(10, 11).run(write("item", 11), write("item", 10)).commit();
    assertThat(read(20, 21).keys("item")).containsExactlyInAnyOrder("20", "21");
  }

  @Test
  void orFromTheResultsOfAnotherTable() {
    String cart = "SELECT item_id FROM cart WHERE owner = ";
    client
        .query(cart + 500, "item_id", 10L, 11L)
        .run(write("item", 11), write("item", 10))
        .commit();
    assertThat(client.query(cart + 501, "item_id", 7L, 8L, 9L).keys("item"))
        .containsExactlyInAnyOrder("7", "8", "9");
  }

  @Test
  void aRowThatEveryTransactionWritesIsNoKey() {
    for (int id = 10; id < 20; id++) {
      read(id, 1).run(write("item", id), write("item", 1)).commit();
    }
    assertThat(read(30, 1).keys("item")).containsExactly("30");
  }

  @Test
  void norIsOneThatEveryTransactionOnlyReads() {
    for (int id = 10; id < 30; id += 2) {
      read(id, id + 1);
      read(1, 1).run(write("item", id), write("item", id + 1)).commit();
    }
    read(40, 41);
    assertThat(read(1, 1).keys("item")).containsExactlyInAnyOrder("40", "41");
  }

  @Test
  void aListOfWhichLittleIsWrittenGivesNoKeys() {
    Object[] all = LongStream.range(10, 40).boxed().toArray();
    client
        .query("SELECT id FROM item", "id", all)
        .run(write("item", 11), write("item", 10))
        .commit();
    assertThat(client.query("SELECT id FROM item", "id", all).keys("item")).isEmpty();
  }

  @Test
  void keysThatWereReadBeforeTheFirstLockWereForeseen() {
    assertThat(read(10, 11).run(write("item", 11), write("item", 10)).foresaw("item")).isTrue();
  }

  @Test
  void aKeyThatCameAfterItWasNot() {
    client.run(write("item", 12));
    assertThat(read(10, 11).run(write("item", 10)).foresaw("item")).isFalse();
  }

  @Test
  void norWereTheRowsOfAStatementThatNamesNone() {
    assertThat(
            read(10, 11)
                .run(write("item", 11), "UPDATE item SET n = 0 WHERE n > 5")
                .foresaw("item"))
        .isFalse();
  }

  @Test
  void twoRowsInOppositeOrdersAreSeen() {
    client.run(write("item", 1), write("item", 2)).commit();
    client.run(write("item", 1), write("item", 2), write("item", 3)).commit();
    Samples samples = client.run(write("item", 3), write("item", 2)).recorder.trace().path.samples;
    assertThat(samples.flow().orders()).isEqualTo(KeyFlow.Orders.UNKNOWN);
    client.commit();
    assertThat(samples.flow().orders()).isEqualTo(KeyFlow.Orders.OPPOSITE);
  }

  @Test
  void itTakesSeveralTracesToShowThatThereAreNone() {
    Samples samples = client.run(write("item", 1)).recorder.trace().path.samples;
    for (int id = 2; id < 6; id++) {
      client.run(write("item", id), write("item", id + 10)).commit();
    }
    assertThat(samples.flow().orders()).isEqualTo(KeyFlow.Orders.COMPATIBLE);
  }

  @Test
  void oneLockSoFarIsTakenForSeveralOnlyIfOthersThatBeganSoWentOn() {
    Trace alone = read(10, 11).run(write("item", 11)).recorder.trace();
    assertThat(alone.path.samples.flowWith(alone).showsSeveralLocks(alone)).isFalse();
    client.run(write("item", 10)).commit();

    Trace alike = read(20, 21).run(write("item", 20)).recorder.trace();
    assertThat(alike.path.samples.flowWith(alike).showsSeveralLocks(alike)).isTrue();
    client.commit();
    Trace other = read(20, 21).run(write("part", 20)).recorder.trace();
    assertThat(other.path.samples.flowWith(other).showsSeveralLocks(other)).isFalse();
  }
}
