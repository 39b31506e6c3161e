package dev.lockstep.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.jdbc.WrapperFrame;
import org.junit.jupiter.api.Test;

class CallSiteTest {
  @Test
  void methodsOfOneClassThatBeginAlikeAreDifferentSites() {
    long first = pay();

    assertThat(pay()).isEqualTo(first);
    assertThat(refund()).isNotEqualTo(first);
  }

  private static long pay() {
    return WrapperFrame.around(() -> CallSite.hash(1));
  }

  private static long refund() {
    return WrapperFrame.around(() -> CallSite.hash(1));
  }
}
