package dev.lockstep.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.metrics.Metrics;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class IncidentsTest {
  @Test
  void patternsPastTheBoundWaitForTheNextPeriod() {
    AtomicLong clock = new AtomicLong();
    Incidents incidents = new Incidents(clock::get);
    for (int pattern = 0; pattern < Incidents.MAX_PATTERNS; pattern++) {
      assertThat(isNew(incidents.count(List.of(pattern), "t", ""))).isTrue();
    }

    assertThat(incidents.count(List.of("late"), "t", "")).isNull();
    assertThat(isNew(incidents.count(List.of(0), "t", ""))).isFalse();
    clock.addAndGet(Incidents.PERIOD.toNanos());
    assertThat(isNew(incidents.count(List.of("late"), "t", ""))).isTrue();
    assertThat(isNew(incidents.count(List.of(0), "t", ""))).isTrue();
  }

  @Test
  void anOutcomeThatComesBeforeTheExplanationIsNotLost() {
    Metrics metrics = Metrics.SHARED;
    Incident incident = new Incident("early", "");

    incident.ended("healed", false, "Headline");
    incident.ended("healed", false, "Repeat");
    assertThat(metrics.latestReports("early")).isEmpty();
    incident.explainOnce(() -> " and details");

    assertThat(metrics.latestReports("early"))
        .singleElement()
        .asString()
        .endsWith("Headline and details");
    assertThat(metrics.latestReports("other")).isEmpty();
  }

  @Test
  void aHeadlineIsKeptWhenItsExplanationFails() {
    Incident incident = new Incident("unexplained", "");
    incident.explainOnce(
        () -> {
          throw new IllegalStateException();
        });
    incident.ended("healed", false, "Headline");

    assertThat(Metrics.SHARED.latestReports("unexplained"))
        .singleElement()
        .asString()
        .endsWith("Headline");
  }

  private static boolean isNew(Incident incident) {
    AtomicBoolean asked = new AtomicBoolean();
    incident.explainOnce(() -> String.valueOf(asked.getAndSet(true)));
    return asked.get();
  }
}
