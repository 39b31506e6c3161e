package dev.lockstep.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.call.Step;
import dev.lockstep.key.Steps;
import java.math.BigDecimal;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CollapseTest {
  private static final String SET = "UPDATE t SET n = ? WHERE id = ?";
  private static final long HIDDEN = Statement.SUCCESS_NO_INFO;

  @Test
  void theLastUpdateOfAKeyRunsAndLendsItsCount() {
    Arrangement arrangement =
        collapse(
            SET,
            List.of(List.of(1, 7), List.of(2, 3), List.of(3, 7L), List.of(4, new BigDecimal("7"))),
            1,
            0,
            2,
            3);
    long[] counts = {9, 0, 9, 1};

    arrangement.complete(counts);

    assertThat(arrangement.pieces()).containsExactly(new int[] {1, 3});
    assertThat(arrangement.collapsed()).isEqualTo(2);
    assertThat(counts).containsExactly(1, 0, 1, 1);
  }

  @Test
  void theFirstDeleteRunsAndItsRepeatsFindNothing() {
    Arrangement arrangement =
        collapse(
            "DELETE FROM t WHERE id = ?",
            List.of(List.of(7), List.of(3), List.of(7), List.of(7)),
            1,
            0,
            2,
            3);
    long[] counts = {1, 1, 9, 9};
    long[] hidden = {HIDDEN, HIDDEN, 9, 9};

    arrangement.complete(counts);
    arrangement.complete(hidden);

    assertThat(arrangement.pieces()).containsExactly(new int[] {1, 0});
    assertThat(counts).containsExactly(1, 1, 0, 0);
    assertThat(hidden).containsOnly(HIDDEN);
  }

  @Test
  void entriesWhoseWhereMayDifferAllRun() {
    assertThat(
            collapse(
                    SET + " AND v = ?",
                    List.of(List.of(1, 7, 0), List.of(2, 7, 1), List.of(3, 7, 0)),
                    0,
                    1,
                    2)
                .isAsGiven())
        .isTrue();
    assertThat(collapse(SET, List.of(List.of(1, "a"), List.of(2, "A")), 0, 1).isAsGiven()).isTrue();
    assertThat(
            collapse(
                    SET + " AND v > ? / 2",
                    List.of(List.of(1, 7, 1), List.of(2, 7, BigDecimal.ONE)),
                    0,
                    1)
                .isAsGiven())
        .isTrue();
  }

  @Test
  void aStatementThatIsNotCollapsibleKeepsItsRepeats() {
    assertThat(
            Collapse.of(
                    Steps.of(SET, List.of(List.of(1, 7), List.of(2, 7))),
                    new int[] {0, 1},
                    Set.of())
                .collapsed())
        .isZero();
  }

  private static Arrangement collapse(String sql, List<? extends List<?>> entries, int... sorted) {
    List<Step> steps = Steps.of(sql, entries);
    return Collapse.of(steps, sorted, Set.of(steps.get(0).shape()));
  }
}
