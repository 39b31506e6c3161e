package dev.lockstep.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Random;
import org.junit.jupiter.api.Test;

class MutationTest {
  @Test
  void damagedStatementsKeepEveryInvariant() {
    Random random = new Random(Long.getLong("fuzz.seed", 1));
    int runs = Integer.getInteger("fuzz.runs", 20_000);
    int[] understood = {0};
    for (int i = 0; i < runs; i++) {
      Examples.Example example = Mutations.of(random::nextInt);
      assertThatCode(() -> understood[0] += ScriptFuzzer.check(example.sql(), example.syntax()))
          .as("%s", example)
          .doesNotThrowAnyException();
    }
    assertThat(understood[0]).as("mutants that reach the deeper code").isGreaterThan(runs / 20);
  }
}
