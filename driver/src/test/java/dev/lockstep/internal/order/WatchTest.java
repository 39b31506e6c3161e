package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.Undo;
import org.junit.jupiter.api.Test;

/** When a watched table is read again. */
class WatchTest {
  private static final long START = Long.MAX_VALUE - 5;

  private final Watch watch = new Watch("w", START);

  @Test
  void aWatchNeedsOneReadingUntilThatIsOld() {
    assertThat(watch.isDue(START)).isTrue();
    watch.noteStart();
    watch.noteReading(Undo.HIDDEN, START);

    assertThat(watch.isDue(START + FusedTable.MAX_AGE - 1)).isFalse();
    assertThat(watch.isDue(START + FusedTable.MAX_AGE)).isTrue();
  }

  @Test
  void oneThatCouldNotStartIsNotTriedAgainAtOnce() {
    watch.pause(START);

    assertThat(watch.isDue(START + 1)).isFalse();
    assertThat(watch.isDue(START + FusedTable.MAX_AGE)).isTrue();
  }

  @Test
  void aFailedCheckDropsWhatWasRead() {
    watch.noteStart();
    watch.noteReading(Undo.PLAIN, START);

    watch.dropReading(START + 1);

    assertThat(watch.undo).isEqualTo(Undo.INCOMPLETE);
    assertThat(watch.isDue(START + 1)).isTrue();
  }
}
