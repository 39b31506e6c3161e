package dev.lockstep.internal.learning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RuleBookTest {
  private final RuleBook book = new RuleBook();

  private Map<String, Integer> gatesClosedByALossOn(String... tables) {
    return book.learn(new Learner.Loss(Set.of(tables), false, Learner.Turn.NONE), 0, 0).gatesClosed;
  }

  @Test
  void aGateIsCountedUnderItsRulesPresentFirstTable() {
    assertThat(gatesClosedByALossOn("s.product")).isEqualTo(Map.of("product", 1));
    assertThat(gatesClosedByALossOn("s.product")).isEmpty();
    assertThat(gatesClosedByALossOn("s.topic")).isEqualTo(Map.of("topic", 1));
    assertThat(gatesClosedByALossOn("s.account", "s.product", "s.topic"))
        .isEqualTo(Map.of("account", 1, "product", -1, "topic", -1));
  }
}
