package dev.lockstep.internal.transaction;

import dev.lockstep.internal.statement.Call;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Watches one connection, on the application's thread. No method may throw. */
public interface Listener {
  /** The application is about to run a call, and has passed any gate. Replays are not announced. */
  void running(Call call);

  /** Whether Order saw to the order in which the running call locks its rows. */
  boolean wasOrdered();

  /** The transaction is over, or in autocommit the call is. */
  void ended();

  /** Order chose a tactic for the running call. */
  void ordered(Tactic tactic, String reason);

  /** The call, or the commit if it is null, lost a deadlock. Nothing has been rolled back yet. */
  void deadlocked(@Nullable Call call, SQLException exception);

  /**
   * The same for a serialization failure, which the next three methods then treat as a deadlock.
   */
  void failedToSerialize(@Nullable Call call, SQLException exception);

  /** The last deadlock was healed by this many replays. */
  void healed(int attempts);

  /** The last deadlock reaches the application. The reason is the refusal's, with any detail. */
  void surfaced(Refusal refusal, String reason);

  /** The last deadlock was only observed. The refusal is null if it would have been replayed. */
  void observed(@Nullable Call call, @Nullable Refusal refusal);

  /** The call, or the commit if it is null, gave up waiting for a lock. */
  void lockTimedOut(@Nullable Call call, SQLException exception);
}
