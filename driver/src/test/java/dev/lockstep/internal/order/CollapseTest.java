package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import dev.lockstep.internal.locking.Steps;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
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

    assertThat(arrangement.chunks).containsExactly(new int[] {1, 3});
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

    assertThat(arrangement.chunks).containsExactly(new int[] {1, 0});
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
            Collapse.overwritten(
                    Steps.of(SET, List.of(List.of(1, 7), List.of(2, 7))),
                    new int[] {0, 1},
                    Set.of())
                .collapsed())
        .isZero();
  }

  @Test
  void anExactRepeatTakesTheCountOfTheFirst() throws SQLException {
    Arrangement arrangement =
        repeats(
            Steps.entries(
                SET,
                List.of(
                    List.of(1, 7), List.of(1, 7), List.of(1, 7), List.of(2, 7), List.of(1, 7))));
    long[] counts = {1, 9, 9, 0, 0};

    arrangement.complete(counts);

    assertThat(arrangement.chunks).containsExactly(new int[] {0, 3, 4});
    assertThat(counts).containsExactly(1, 1, 1, 0, 0);
  }

  @Test
  void aValueThatIsBoundAnotherWayIsNoRepeat() throws SQLException {
    Script script = Script.of(SET, PostgresSyntax.of(false));
    Value id = Value.of(7, PreparedStatement::setObject);
    List<Entry> entries = new ArrayList<>();
    for (int type : new int[] {Types.INTEGER, Types.INTEGER, Types.VARCHAR}) {
      Value nothing = Value.of(null, (statement, index, unused) -> statement.setNull(index, type));
      entries.add(new Entry(SET, script, new Value[] {nothing, id}));
    }

    assertThat(repeats(entries).chunks).containsExactly(new int[] {0, 2});
  }

  private static Arrangement repeats(List<Entry> entries) throws SQLException {
    return Collapse.repeats(
        entries,
        IntStream.range(0, entries.size()).toArray(),
        Set.of(BoundStatement.of(entries).get(0).shape()));
  }

  private static Arrangement collapse(String sql, List<? extends List<?>> entries, int... sorted) {
    List<BoundStatement> steps = Steps.of(sql, entries);
    return Collapse.overwritten(steps, sorted, Set.of(steps.get(0).shape()));
  }
}
