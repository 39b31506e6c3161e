package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.internal.config.Settings;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadlockRisksTest {
  @Test
  void anAcceptedRiskMustBeAnId() {
    try (DeadlockRisks risks = DeadlockRisks.watch()) {
      for (String wrong : List.of("product", "row-order:", "roworder:product")) {
        assertThatThrownBy(() -> risks.list("gap-lock:item", wrong))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageStartingWith("'" + wrong + "' is not the id");
      }
    }
  }

  /** Other tests have opened connections, so this one loads a copy of its own. */
  @Test
  void theCheckFailsIfNothingGoesThroughLockstep() throws Exception {
    URL[] places = {placeOf(DeadlockRisks.class), placeOf(Settings.class)};
    try (URLClassLoader loader = new URLClassLoader(places, ClassLoader.getPlatformClassLoader())) {
      Class<?> copy = loader.loadClass(DeadlockRisks.class.getName());
      Object risks = copy.getMethod("watch").invoke(null);

      assertThatThrownBy(
              () ->
                  copy.getMethod("assertNone", String[].class)
                      .invoke(risks, (Object) new String[0]))
          .cause()
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("jdbc:lockstep:");
    }
  }

  private static URL placeOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
