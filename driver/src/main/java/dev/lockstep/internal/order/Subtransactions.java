package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.transaction.Context;

/**
 * Rations the savepoints under which Order writes or locks. PostgreSQL keeps an id for each until
 * the transaction ends, and once a transaction has more than 64, every session's reads slow down.
 */
public final class Subtransactions {
  /** Leaves most of the 64 to the application. */
  private static final int PER_TRANSACTION = 16;

  private final Context context;
  private long generation = -1;
  private int taken;

  public Subtransactions(Context context) {
    this.context = context;
  }

  /** Returns whether this transaction may have one more. */
  public boolean take() {
    if (!context.has(Trait.FAILURE_ABORTS)) {
      return true;
    }
    if (generation != context.transaction().generation()) {
      generation = context.transaction().generation();
      taken = 0;
    }
    if (taken == PER_TRANSACTION) {
      return false;
    }
    taken++;
    return true;
  }
}
