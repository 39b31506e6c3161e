package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GivenOrderTest {
  private final GivenOrder order = new GivenOrder();
  private GivenOrder.Sample last;

  @Test
  void descendingBatchesAreLeftAloneOnlyAfterADeadlock() {
    arrive(9, 8);
    arrive(5, 2, 1);
    assertThat(order.isFixed()).isFalse();

    last.lostDeadlock(true);
    arrive(30, 20);
    assertThat(order.isFixed()).isTrue();

    arrive(40, 50);
    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void anyOrderCountsUntilABatchContradictsIt() {
    arrive(4, 9, 1, 7, 3, 8);
    arrive(4, 1, 7, 3, 8);
    last.lostDeadlock(true);
    arrive(1, 7);
    assertThat(order.isFixed()).isTrue();

    arrive(8, 9);
    last.lostDeadlock(true);
    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void batchesThatShareNoKeysOrAreRetriedShowNoOrder() {
    arrive(4, 9, 1, 7, 3, 8);
    arrive(4, 9, 1, 7, 3, 8);
    arrive(14, 19, 11);

    last.lostDeadlock(true);

    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void batchesThatWereNeverRearrangedCausedNothing() {
    arrive(1, 2, 3, 4, 5, 6);
    arrive(1, 2, 3, 4, 5, 7);

    last.lostDeadlock(true);

    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void largeBatchesAreComparedBySample() {
    Random random = new Random(1);
    long[] keys = random.longs(5_000).toArray();
    last = order.arrived(List.of(), Arrays.copyOfRange(keys, 0, 4_000), false, false);
    last = order.arrived(List.of(), Arrays.copyOfRange(keys, 2_000, 5_000), false, false);
    last.lostDeadlock(true);
    assertThat(order.isFixed()).isTrue();

    Arrays.sort(keys);
    last = order.arrived(List.of(), keys, false, false);
    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void aLoserThatHeldOtherTablesProvesNothingAlone() {
    arrive(9, 8);
    arrive(5, 2, 1);
    last.lostDeadlock(false);
    last.lostDeadlock(false);
    assertThat(order.isFixed()).isFalse();

    last.lostDeadlock(false);
    assertThat(order.isFixed()).isTrue();
  }

  @Test
  void aLoneWriteCountsOnlyIfABatchWithItsRowWasRunning() {
    arrive(9, 8);
    arrive(5, 2, 1);
    order.lostOver(2L << 32, System.nanoTime(), true);
    last.starts();
    order.lostOver(8L << 32, System.nanoTime(), true);
    assertThat(order.isFixed()).isFalse();

    order.lostOver(2L << 32, System.nanoTime(), true);
    assertThat(order.isFixed()).isTrue();
  }

  @Test
  void deadlocksThatComeAllTheSameBringSortingBack() {
    arrive(9, 8);
    arrive(5, 2, 1);
    last.lostDeadlock(true);
    for (int i = 0; i < 3; i++) {
      assertThat(order.isFixed()).isTrue();
      arrive(9, 8);
      last.lostDeadlock(true);
    }
    assertThat(order.isFixed()).isFalse();

    arrive(9, 8);
    last.lostDeadlock(true);
    assertThat(order.isFixed()).as("it takes more proof the next time").isFalse();
    last.lostDeadlock(true);
    assertThat(order.isFixed()).isTrue();
  }

  private void arrive(long... ids) {
    last =
        order.arrived(
            List.of(),
            Arrays.stream(ids).map(id -> id << 32).toArray(),
            IntStream.range(1, ids.length).allMatch(i -> ids[i - 1] < ids[i]),
            IntStream.range(1, ids.length).allMatch(i -> ids[i - 1] > ids[i]));
  }
}
