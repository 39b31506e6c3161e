package dev.lockstep.internal.learning;

import static dev.lockstep.internal.learning.Learner.Turn.IN_PROCESS;
import static dev.lockstep.internal.learning.Learner.Turn.NONE;
import static dev.lockstep.internal.learning.Learner.Turn.ON_ALL_HOSTS;
import static dev.lockstep.internal.learning.Learner.Turn.PRESUMED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LearnerTest {
  private static Rule after(Learner.Turn... turns) {
    List<Rule> present = List.of();
    for (Learner.Turn turn : turns) {
      present = List.of(Learner.next(present, new Learner.Loss(Set.of("s.item"), true, turn)));
    }
    return present.get(0);
  }

  private static String rung(Rule rule) {
    return (rule.gate ? "gate" : "keys") + (rule.acrossHosts ? " on all hosts" : "");
  }

  @Test
  void itClimbsFromTheProcessToAllHostsAndAfterThreeMoreToAGate() {
    assertThat(rung(after(NONE))).isEqualTo("keys");
    assertThat(rung(after(NONE, IN_PROCESS))).isEqualTo("keys on all hosts");
    assertThat(rung(after(NONE, IN_PROCESS, ON_ALL_HOSTS, ON_ALL_HOSTS)))
        .isEqualTo("keys on all hosts");
    assertThat(rung(after(NONE, IN_PROCESS, ON_ALL_HOSTS, ON_ALL_HOSTS, ON_ALL_HOSTS)))
        .isEqualTo("gate on all hosts");
  }

  @Test
  void aTurnThatWasSkippedProvesNothing() {
    assertThat(after(NONE, NONE, NONE, NONE, NONE).actsLike(after(NONE))).isTrue();
  }

  @Test
  void keysThatNobodyKnewCallForAGateAtOnce() {
    assertThat(rung(Learner.next(List.of(), new Learner.Loss(Set.of("s.item"), false, NONE))))
        .isEqualTo("gate");
  }

  @Test
  void preventStartsOnAllHostsAndIsBorneOutByADeadlock() {
    assertThat(rung(after(PRESUMED))).isEqualTo("keys on all hosts");
    assertThat(after(PRESUMED, PRESUMED).presumed).isTrue();
    assertThat(after(PRESUMED, NONE, PRESUMED).presumed).isFalse();
  }

  @Test
  void rulesWithATableInCommonBecomeOneAndOtherSchemasKeepTheirOwn() {
    RuleBook book = new RuleBook();
    assertThat(learn(book, "s.a", "s.b").isNew).isTrue();
    assertThat(learn(book, "t.a").rule.tables).containsExactly("t.a");
    assertThat(learn(book, "s.c").rule.tables).containsExactly("s.c");
    assertThat(learn(book, "s.b", "s.c").rule.tables).containsExactly("s.a", "s.b", "s.c");
    assertThat(learn(book, "s.a").isNew).isFalse();
  }

  private static RuleBook.Change learn(RuleBook book, String... tables) {
    return book.learn(new Learner.Loss(Set.of(tables), true, NONE), 0, 0);
  }

  @Test
  void aGateHasKeysToFallBackOnOnlyIfAVictimKnewThem() {
    GovernedRule governed = new GovernedRule(after(NONE), 0);
    for (boolean known : List.of(false, true)) {
      Learner.Loss loss = new Learner.Loss(Set.of("s.item"), known, NONE);
      governed.deadlocked(Learner.next(List.of(governed.rule()), loss), loss, 0);
      assertThat(governed.inForce()).isSameAs(governed.gate);
      assertThat(governed.keys.state()).isEqualTo(known ? Governor.State.ON : Governor.State.IDLE);
    }
  }
}
