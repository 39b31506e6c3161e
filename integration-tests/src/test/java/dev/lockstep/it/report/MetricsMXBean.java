package dev.lockstep.it.report;

import java.util.List;
import java.util.Map;

/** Lockstep's MBeans, as a client would declare them for a proxy. */
public interface MetricsMXBean {
  long getBatchesSorted();

  long getBatchesLockedAhead();

  long getBatchesPassed();

  Map<String, Long> getPassedByReason();

  long getBatchesFused();

  long getEntriesCollapsed();

  /** By the recipe's name. */
  Map<String, Long> getRecipesSkipped();

  long getDeadlocks();

  long getDeadlocksHealed();

  long getDeadlocksRerun();

  long getDeadlocksSurfaced();

  Map<String, Long> getSurfacedByReason();

  Map<String, Long> getObservedByOutcome();

  long getLockTimeouts();

  /** By the cure's name. */
  Map<String, Long> getCuresLearned();

  Map<String, Long> getCuresApplied();

  /** Learned gates that are on. */
  long getGatesClosed();

  long getGateWaits();

  double getGateWaitMillis();

  long getGateMisses();

  /** Those that took locks. */
  long getTransactions();

  double getTransactionMillis();

  /** Newest first. */
  List<String> getLatestReports();
}
