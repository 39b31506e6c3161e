package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GivenOrderTest {
  private final GivenOrder order = new GivenOrder();

  @Test
  void descendingBatchesAreLeftAloneOnlyAfterADeadlock() {
    arrive(9, 8);
    arrive(5, 2, 1);
    assertThat(order.isFixed()).isFalse();

    order.deadlocked();
    arrive(30, 20);
    assertThat(order.isFixed()).isTrue();

    arrive(40, 50);
    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void anyOrderCountsUntilABatchContradictsIt() {
    arrive(4, 9, 1, 7, 3, 8);
    arrive(4, 1, 7, 3, 8);
    order.deadlocked();
    arrive(1, 7);
    assertThat(order.isFixed()).isTrue();

    arrive(8, 9);
    order.deadlocked();
    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void batchesThatShareNoKeysOrAreRetriedShowNoOrder() {
    arrive(4, 9, 1, 7, 3, 8);
    arrive(4, 9, 1, 7, 3, 8);
    arrive(14, 19, 11);

    order.deadlocked();

    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void batchesThatWereNeverRearrangedCausedNothing() {
    arrive(1, 2, 3, 4, 5, 6);
    arrive(1, 2, 3, 4, 5, 7);

    order.deadlocked();

    assertThat(order.isFixed()).isFalse();
  }

  @Test
  void largeBatchesAreComparedBySample() {
    Random random = new Random(1);
    long[] keys = random.longs(5_000).toArray();
    order.arrived(Arrays.copyOfRange(keys, 0, 4_000), false, false);
    order.arrived(Arrays.copyOfRange(keys, 2_000, 5_000), false, false);
    order.deadlocked();
    assertThat(order.isFixed()).isTrue();

    Arrays.sort(keys);
    order.arrived(keys, false, false);
    assertThat(order.isFixed()).isFalse();
  }

  private void arrive(long... ids) {
    order.arrived(
        Arrays.stream(ids).map(id -> id << 32).toArray(),
        IntStream.range(1, ids.length).allMatch(i -> ids[i - 1] < ids[i]),
        IntStream.range(1, ids.length).allMatch(i -> ids[i - 1] > ids[i]));
  }
}
