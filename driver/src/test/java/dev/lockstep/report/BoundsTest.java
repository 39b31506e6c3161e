package dev.lockstep.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.sql.Script;
import dev.lockstep.sql.Syntax;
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
    Ledger ledger = new Ledger();
    Incident incident = new Incident("t", "");

    incident.ended("healed", false, "Headline", ledger);
    incident.ended("healed", false, "Repeat", ledger);
    assertThat(ledger.latestReports(null)).isEmpty();
    incident.explained(" and details");

    assertThat(ledger.latestReports("t"))
        .singleElement()
        .asString()
        .endsWith("Headline and details");
    assertThat(ledger.latestReports("other")).isEmpty();
  }

  @Test
  void tablesAndLabelsPastTheBoundsStillCountInTheTotal() {
    Ledger ledger = new Ledger();
    Set<String> tables = new HashSet<>();
    ledger.subscribe(series -> tables.add(series.table()));

    for (int i = 0; i < 1_000; i++) {
      ledger.add("busy" + i, Figure.PASSED, "reason " + i, 1);
    }
    for (int i = 0; i < 1_000; i++) {
      ledger.addTrouble("troubled" + i, Figure.DEADLOCKS, "");
      ledger.reported(new Incident(null, ""), "report " + i);
    }

    tables.remove(null);
    assertThat(tables).hasSize(Ledger.MAX_WITH_TROUBLED).contains("troubled0");
    assertThat(ledger.total().getDeadlocks()).isEqualTo(1_000);
    assertThat(ledger.total().getBatchesPassed()).isEqualTo(1_000);
    assertThat(ledger.total().getPassedByReason())
        .hasSize(Figures.MAX_LABELS + 1)
        .containsKey("other");
    assertThat(ledger.latestReports(null))
        .hasSize(Ledger.MAX_REPORTS)
        .first()
        .asString()
        .endsWith("report 999");
  }

  @Test
  void manySpellingsOfOneWriteLeaveRoomInTheTrailForOtherTables() {
    Trail trail = new Trail(1, statement("UPDATE a SET c = 1"), 0);
    for (int i = 0; i < 100; i++) {
      trail.add(statement("UPDATE a SET c" + i + " = 1"), 1, 0);
    }
    for (int i = 0; i < 100; i++) {
      trail.add(statement("DELETE FROM b" + i), 1, 0);
    }

    Side side = new Side(trail, 0);
    assertThat(side.steps).hasSize(Trail.MAX_STEPS);
    assertThat(side.tables).startsWith("a", "b0", "b1");
    assertThat(side.overflowed).isTrue();
  }

  @Test
  void aWinnerThatHasCommittedIsStillFoundButNotItsLaterWork() {
    Trails trails = new Trails();
    Trail earlier = finished(trails, 0, 5);
    Trail winner = finished(trails, 6, 15);
    finished(trails, 21, 25);

    assertThat(trails.during(10, 20, null)).containsExactly(winner);
    assertThat(trails.during(4, 20, null)).containsExactly(earlier, winner);
    assertThat(trails.during(10, 20, winner)).isEmpty();
  }

  private static Trail finished(Trails trails, long from, long to) {
    Trail trail = new Trail(1, statement("DELETE FROM a"), from);
    trails.began(trail);
    trails.ended(trail, to);
    return trail;
  }

  private static Sighting statement(String sql) {
    return new Sighting(
        Script.of(sql, Syntax.of(Syntax.Flavor.MYSQL, true, false)).pieces().get(0).shape(), "");
  }
}
