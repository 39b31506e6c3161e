package dev.lockstep.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReservationTest {
  private static final long SHARE = 1 << 20;
  private static final long LARGEST = SHARE / 4 * 3;

  private final HeapShare share = new HeapShare(SHARE);

  @Test
  void largeHoldersLeaveRoomForSmallOnes() {
    Reservation bulk = new Reservation(share);
    assertThat(bulk.resize(LARGEST)).isTrue();
    assertThat(bulk.resize(LARGEST + Reservation.STEP)).isFalse();

    List<Reservation> small = new ArrayList<>();
    for (int i = 0; i < SHARE / 4 / HeapShare.SMALL; i++) {
      small.add(new Reservation(share));
      assertThat(small.get(i).resize(HeapShare.SMALL)).isTrue();
    }
    Reservation late = new Reservation(share);
    assertThat(late.resize(Reservation.STEP)).isFalse();
    assertThat(late.resize(Reservation.STEP - 1)).isTrue();

    small.forEach(Reservation::release);
    bulk.release();
    assertThat(late.resize(LARGEST)).isTrue();
  }

  @Test
  void aDroppedHoldersPartComesBack() {
    assertThat(new Reservation(share).resize(LARGEST)).isTrue();
    Reservation next = new Reservation(share);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (!next.resize(LARGEST)) {
      assertThat(deadline - System.nanoTime()).isPositive();
      System.gc();
    }
    assertThat(new Reservation(share).resize(2 * HeapShare.SMALL)).isFalse();
    next.release();
  }

  @Test
  void racingHoldersNeitherLoseNorGainAnything() {
    Reservation shared = new Reservation(share);
    IntStream.range(0, 20_000)
        .parallel()
        .forEach(
            i -> {
              Reservation own = new Reservation(share);
              own.resize(i * 50L);
              shared.resize(i % 97 * 1000L);
              own.release();
            });
    shared.release();

    assertThat(shared.resize(LARGEST)).isTrue();
    assertThat(shared.resize(LARGEST + Reservation.STEP)).isFalse();
  }
}
