package dev.lockstep.internal.report;

import dev.lockstep.internal.metrics.Metric;

/** The two ways to lose a transaction that a second run may win. They are counted apart. */
enum Loss {
  DEADLOCK("Deadlock", Metric.DEADLOCKS, Metric.HEALED, Metric.RERUN, Metric.SURFACED),
  SERIALIZATION(
      "Serialization failure",
      Metric.SERIALIZATION_FAILURES,
      Metric.SERIALIZATION_HEALED,
      Metric.SERIALIZATION_RERUN,
      Metric.SERIALIZATION_SURFACED);

  final String title;
  final Metric met;
  final Metric healed;
  final Metric rerun;
  final Metric surfaced;

  Loss(String title, Metric met, Metric healed, Metric rerun, Metric surfaced) {
    this.title = title;
    this.met = met;
    this.healed = healed;
    this.rerun = rerun;
    this.surfaced = surfaced;
  }
}
