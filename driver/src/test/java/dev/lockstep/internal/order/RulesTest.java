package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import dev.lockstep.internal.locking.Steps;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RulesTest {
  private static final String SET = "UPDATE t SET n = ? WHERE id = ?";
  private static final String DELETE = "DELETE FROM t WHERE id = ?";
  private static final String INSERT = "INSERT INTO t (id, n, drawn) VALUES (?, ?, ?)";
  private static final String UPSERT = INSERT + " ON CONFLICT (id) DO UPDATE SET n = excluded.n";

  private final List<Column> columns =
      new ArrayList<>(
          List.of(
              column("id", Column.Mark.UNIQUE),
              column("n"),
              column("v"),
              column("code", Column.Mark.UNIQUE),
              column("ref", Column.Mark.REFERENCED),
              column("drawn", Column.Mark.DRAWS_VALUE),
              column("total", Column.Mark.GENERATED)));
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  @Test
  void onlyTheLastOfPlainAssignmentsNeedRun() {
    assertTactic(
        "collapse",
        SET,
        DELETE,
        SET + " AND v = ?",
        "UPDATE t SET n = NULL, v = 3, drawn = ? WHERE id = ?");
  }

  @Test
  void writesThatDependOnTheirOwnRowAreSortedWhole() {
    assertTactic(
        "sort",
        "UPDATE t SET n = n + ? WHERE id = ?",
        "UPDATE t SET v = ? WHERE id = ? AND v = ?",
        "UPDATE t SET n = now() WHERE id = ?",
        SET + " AND total > 0",
        SET + " AND xmin = ?",
        UPSERT,
        UPSERT + ", id = excluded.id WHERE t.n < excluded.n",
        INSERT + " ON CONFLICT DO NOTHING");
  }

  @Test
  void writesThatMayNotCommuteAreLockedAhead() {
    assertTactic(
        "lock ahead",
        "UPDATE t SET code = ? WHERE id = ?",
        "UPDATE t SET ref = ? WHERE id = ?",
        "UPDATE t SET id = ? WHERE id = ?",
        "UPDATE t SET unlisted = ? WHERE id = ?",
        "UPDATE t SET drawn = DEFAULT WHERE id = ?",
        "UPDATE t SET n = random() WHERE id = ?",
        "UPDATE t SET n = mine(n) WHERE id = ?",
        "UPDATE t SET n = (SELECT max(n) FROM t) WHERE id = ?",
        SET + " RETURNING n",
        UPSERT + ", drawn = DEFAULT",
        "INSERT INTO t (id, n) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET n = 1");
  }

  @Test
  void whatNamesNoOneRowOrMustNotRunTwicePasses() {
    assertTactic(
        "pass",
        SET + " OR v = 1",
        "UPDATE t SET n = 1 WHERE code = ?",
        "DELETE FROM t WHERE id IN (?, ?)",
        "DELETE FROM t",
        SET + " AND mine(n)",
        INSERT,
        INSERT + " ON CONFLICT (code) DO UPDATE SET n = 1",
        INSERT + ", (?, ?, ?) ON CONFLICT DO NOTHING");
  }

  @Test
  void theTableDecidesToo() {
    assertThat(tactic(SET, Mark.TRIGGERS)).isEqualTo("lock ahead");
    assertThat(tactic(SET, Mark.VIEW)).isEqualTo("lock ahead");
    assertThat(tactic(SET, Mark.HISTORY)).isEqualTo("sort");
    assertThat(
            tactic(SET, Mark.SELF_REFERENCE, Mark.CASCADES, Mark.SECOND_UNIQUE, Mark.CANNOT_LOCK))
        .isEqualTo("collapse");
    assertThat(tactic(SET, Mark.TRIGGERS, Mark.CANNOT_LOCK)).isEqualTo("pass");
    assertThat(tactic(SET, Mark.ROW_SECURITY)).isEqualTo("pass");
    assertThat(tactic(SET, Mark.NOT_TRANSACTIONAL)).isEqualTo("pass");
    assertThat(tactic(DELETE, Mark.CASCADES)).isEqualTo("lock ahead");
    assertThat(tactic(DELETE, Mark.SELF_REFERENCE)).isEqualTo("lock ahead");
    assertThat(tactic(UPSERT, Mark.SECOND_UNIQUE)).isEqualTo("lock ahead");
    assertThat(tactic(UPSERT, Mark.SELF_REFERENCE)).isEqualTo("lock ahead");
    assertThat(tactic(INSERT + " ON CONFLICT DO NOTHING", Mark.SECOND_UNIQUE)).isEqualTo("pass");
  }

  @Test
  void aColumnThatTheServerUpdatesStopsCollapsingAndIfUniqueSorting() {
    columns.add(column("at", Column.Mark.ON_UPDATE));
    assertTactic("sort", SET);
    columns.add(column("stamp", Column.Mark.ON_UPDATE, Column.Mark.UNIQUE));
    assertTactic("lock ahead", SET);
  }

  @Test
  void aColumnThatDrawsAValueForNullStopsSorting() {
    columns.add(column("serial", Column.Mark.DRAWS_ON_ZERO));
    assertTactic("lock ahead", "UPDATE t SET serial = ? WHERE id = ?", UPSERT);
  }

  @Test
  void countsOfChangedRowsStopCollapsing() {
    traits.add(Trait.COUNTS_CHANGED_ROWS);
    assertTactic("sort", SET);
  }

  @Test
  void withGapLocksAnUpsertIsSortedOrPassed() {
    traits.add(Trait.GAP_LOCKS);
    traits.add(Trait.HIDES_FOREIGN_KEYS);
    String upsert = INSERT + " ON DUPLICATE KEY UPDATE n = VALUES(n)";

    assertThat(tactic(upsert)).isEqualTo("sort");
    assertThat(tactic(upsert, Mark.SECOND_UNIQUE)).isEqualTo("pass");
    assertThat(tactic("UPDATE t SET n = (@n := @n + 1) WHERE id = ?")).isNotIn("sort", "collapse");
    assertThat(verdict(SET + " AND n IN (SELECT n FROM u)").locksByWhere)
        .as("a subquery would start the snapshot")
        .isFalse();
    assertThat(verdict(DELETE, Mark.CASCADES).unsortable).contains("global grant");
    assertThat(verdict(SET + " AND v = ?").locksByWhere).isTrue();
  }

  private void assertTactic(String expected, String... texts) {
    for (String sql : texts) {
      assertThat(tactic(sql)).as(sql).isEqualTo(expected);
    }
  }

  private String tactic(String sql, Mark... marks) {
    Verdict verdict = verdict(sql, marks);
    if (verdict.unsortable == null) {
      return verdict.collapsible ? "collapse" : "sort";
    }
    return verdict.unlockable == null ? "lock ahead" : "pass";
  }

  private Verdict verdict(String sql, Mark... marks) {
    Shape shape =
        Steps.shape(
            sql,
            traits.contains(Trait.GAP_LOCKS)
                ? MySqlSyntax.of(false, false)
                : PostgresSyntax.of(false));
    String never = Rules.neverKeyed(shape);
    TableFacts facts = new TableFacts(columns, columns.subList(0, 1), Set.of(marks));
    return never != null
        ? Verdict.notKeyed(never)
        : Rules.judge(shape, shape.target(), facts, traits::contains);
  }

  private static Column column(String name, Column.Mark... marks) {
    return Steps.column(name, Steps.integer(), marks);
  }
}
