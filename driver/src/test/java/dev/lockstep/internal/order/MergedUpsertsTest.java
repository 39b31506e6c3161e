package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.locking.Steps;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MergedUpsertsTest {
  @Test
  void repeatsGoInLaterChunks() throws SQLException {
    // The caller's statements hold four entries and two.
    assertThat(MergedUpserts.of(Steps.order(9, 5, 7, 1, 5, 9), 128, false).chunks)
        .containsExactly(new int[] {3, 1, 2, 0}, new int[] {4, 5});
  }

  @Test
  void aRepeatWithinOneOfTheCallersStatementsIsLeftToTheVendor() throws SQLException {
    assertThat(MergedUpserts.of(Steps.order(9, 5, 7, 9, 1, 2), 128, false)).isNull();
    assertThat(MergedUpserts.of(Steps.order(9, 5, 7, 8, 1, 1), 128, false)).isNull();
    assertThat(MergedUpserts.of(Steps.order(9, 5, 7, 9, 1, 2), 2, false)).isNotNull();
  }

  @Test
  void doNothingTakesRepeatsInOneChunk() throws SQLException {
    assertThat(MergedUpserts.of(Steps.order(9, 9, 1, 1), 128, true).chunks)
        .containsExactly(new int[] {2, 3, 0, 1});
  }

  @Test
  void theLastOfAnOddNumberGoesAloneInItsPlace() throws SQLException {
    assertThat(MergedUpserts.of(Steps.order(9, 8, 2, 1, 5), 128, false).chunks)
        .containsExactly(new int[] {3, 2}, new int[] {4}, new int[] {1, 0});
  }

  @Test
  void aBatchInOrderGoesAsItCame() throws SQLException {
    assertThat(MergedUpserts.of(Steps.order(1, 2, 3), 128, false).isAsGiven()).isTrue();
  }
}
