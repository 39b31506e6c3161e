package dev.lockstep.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
  @ParameterizedTest
  @MethodSource("dev.lockstep.internal.sql.Examples#all")
  void hasTheListedFacts(Examples.Example example) {
    Map<String, String> facts = Examples.factsOf(Script.analyse(example.sql(), example.syntax()));
    facts.keySet().retainAll(example.facts().keySet());

    assertThat(facts).as("%s", example).isEqualTo(example.facts());
  }
}
