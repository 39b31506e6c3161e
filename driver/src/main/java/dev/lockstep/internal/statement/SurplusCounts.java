package dev.lockstep.internal.statement;

import java.sql.SQLTransactionRollbackException;

/** A batch gave more counts than it had entries, so the driver ran some that it had kept. */
public final class SurplusCounts extends SQLTransactionRollbackException {
  private static final long serialVersionUID = 1L;

  SurplusCounts(int counts, int entries) {
    super(
        "The vendor's driver gave "
            + counts
            + " counts for a batch of "
            + entries
            + ", so it has also run entries of an earlier batch. Call rollback(). Upgrade the driver, or"
            + " switch off the pool's cache of statements.",
        "40000");
  }
}
