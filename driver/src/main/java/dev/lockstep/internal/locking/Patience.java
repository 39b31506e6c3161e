package dev.lockstep.internal.locking;

import java.sql.SQLException;

/**
 * How long a transaction waits for a turn that nobody asked for. Such a wait never fails a call.
 */
public interface Patience {
  /** How long others should wait for this transaction, once it has its turn. */
  long allowance();

  /**
   * When to end a wait, begun at this time, for transactions whose allowances come to this. The
   * answer may grow, and the first may ask the server.
   */
  long deadline(long from, long allowanceAhead) throws SQLException;

  /** False once there is no reason to wait any more. */
  boolean lasts();
}
