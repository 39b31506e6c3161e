package dev.lockstep.internal.locking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.statement.BoundStatement;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowLocksTest {
  @Test
  void comparisonsCannotFailOnWhatARowHolds() {
    for (String term :
        List.of("v = 1", "t.n >= 1", "(n IN (1, 2) OR \"N\" IS NULL) AND NOT (v <> 3)")) {
      assertThat(onlyCompares(term)).as(term).isTrue();
    }
  }

  @Test
  void anythingThatComputesMay() {
    for (String term :
        List.of(
            "10 / n > 1",
            "n - 1 > 0",
            "ln(n) > 0",
            "note::int = 1",
            "note LIKE pattern",
            "n = (SELECT n FROM u)")) {
      assertThat(onlyCompares(term)).as(term).isFalse();
    }
  }

  private static boolean onlyCompares(String term) {
    BoundStatement step =
        Steps.of("DELETE FROM t WHERE id = ? AND " + term, List.of(List.of(1))).get(0);
    return RowLocks.onlyCompares(step.target().where());
  }
}
