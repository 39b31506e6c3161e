package dev.lockstep.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.metrics.Metrics;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class IncidentsTest {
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
    incident.details.complete(" and details");

    assertThat(metrics.latestReports("t"))
        .singleElement()
        .asString()
        .endsWith("Headline and details");
    assertThat(metrics.latestReports("other")).isEmpty();
  }
}
