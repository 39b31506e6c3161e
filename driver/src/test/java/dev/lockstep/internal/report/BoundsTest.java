package dev.lockstep.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Syntax;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BoundsTest {
  @Test
  void patternsPastTheBoundWaitForTheNextPeriod() {
    AtomicLong clock = new AtomicLong();
    Incidents incidents = new Incidents(clock::get);
    for (int pattern = 0; pattern < Incidents.MAX_PATTERNS; pattern++) {
      assertThat(incidents.count(List.of(pattern), "t", "").claim()).isTrue();
    }

    assertThat(incidents.count(List.of("late"), "t", "")).isNull();
    assertThat(incidents.count(List.of(0), "t", "").claim()).isFalse();
    clock.addAndGet(Incidents.PERIOD.toNanos());
    assertThat(incidents.count(List.of("late"), "t", "").claim()).isTrue();
    assertThat(incidents.count(List.of(0), "t", "").claim()).isTrue();
  }

  @Test
  void anOutcomeThatComesBeforeTheExplanationIsNotLost() {
    Metrics metrics = new Metrics();
    Incident incident = new Incident("t", "");

    incident.ended("healed", false, "Headline", metrics);
    incident.ended("healed", false, "Repeat", metrics);
    assertThat(metrics.latestReports(null)).isEmpty();
    incident.explained(" and details");

    assertThat(metrics.latestReports("t"))
        .singleElement()
        .asString()
        .endsWith("Headline and details");
    assertThat(metrics.latestReports("other")).isEmpty();
  }

  @Test
  void tablesAndLabelsPastTheBoundsStillCountInTheTotal() {
    Metrics metrics = new Metrics();
    Set<String> tables = new HashSet<>();
    metrics.subscribe(series -> tables.add(series.table()));

    for (int i = 0; i < 1_000; i++) {
      metrics.add("busy" + i, Metric.PASSED, "reason " + i, 1);
    }
    for (int i = 0; i < 1_000; i++) {
      metrics.addTrouble("troubled" + i, Metric.DEADLOCKS, "");
      metrics.reported(new Incident(null, ""), "report " + i);
    }

    tables.remove(null);
    assertThat(tables).hasSize(Metrics.MAX_WITH_TROUBLED).contains("troubled0");
    assertThat(metrics.total().getDeadlocks()).isEqualTo(1_000);
    assertThat(metrics.total().getBatchesPassed()).isEqualTo(1_000);
    assertThat(metrics.total().getPassedByReason())
        .hasSize(MetricSet.MAX_LABELS + 1)
        .containsKey("other");
    assertThat(metrics.latestReports(null))
        .hasSize(Metrics.MAX_REPORTS)
        .first()
        .asString()
        .endsWith("report 999");
  }

  @Test
  void manySpellingsOfOneWriteLeaveRoomInTheTrailForOtherTables() {
    LockSequence trail = new LockSequence(1, statement("UPDATE a SET c = 1"), 0);
    for (int i = 0; i < 100; i++) {
      trail.add(statement("UPDATE a SET c" + i + " = 1"), 1, 0);
    }
    for (int i = 0; i < 100; i++) {
      trail.add(statement("DELETE FROM b" + i), 1, 0);
    }

    Side side = new Side(trail, 0);
    assertThat(side.steps).hasSize(LockSequence.MAX_STEPS);
    assertThat(side.tables).startsWith("a", "b0", "b1");
    assertThat(side.overflowed).isTrue();
  }

  @Test
  void aWinnerThatHasCommittedIsStillFoundButNotItsLaterWork() {
    RecentTransactions trails = new RecentTransactions();
    LockSequence earlier = finished(trails, 0, 5);
    LockSequence winner = finished(trails, 6, 15);
    finished(trails, 21, 25);

    assertThat(trails.during(10, 20, null)).containsExactly(winner);
    assertThat(trails.during(4, 20, null)).containsExactly(earlier, winner);
    assertThat(trails.during(10, 20, winner)).isEmpty();
  }

  private static LockSequence finished(RecentTransactions trails, long from, long to) {
    LockSequence trail = new LockSequence(1, statement("DELETE FROM a"), from);
    trails.began(trail);
    trails.ended(trail, to);
    return trail;
  }

  private static StatementSummary statement(String sql) {
    return new StatementSummary(
        Script.of(sql, Syntax.of(Syntax.Flavor.MYSQL, true, false)).statements().get(0).shape(),
        "");
  }
}
