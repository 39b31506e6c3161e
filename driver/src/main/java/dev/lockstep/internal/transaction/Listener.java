package dev.lockstep.internal.transaction;

import dev.lockstep.internal.sql.TableName;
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

  /** Order chose a tactic for a batch or a run of writes, and dropped so many repeated entries. */
  void ordered(TableName table, Tactic tactic, String reason, int collapsed);

  /** The batch that was last ordered ran as fused statements. */
  void fused(TableName table);

  /** A recipe that is set for the table could not be applied. */
  void recipeSkipped(TableName table, String recipe, String reason);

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

  /** The transaction waited this long at the table's gate, and got its turn or went on without. */
  void waited(String table, long nanos, boolean admitted);

  /** The transaction has been given a cure, on account of this table. */
  void cured(String table, Cure cure);

  /** A deadlock has taught a new rule, whose first table this is. */
  void learned(String table, Cure cure);

  /** So many more learned gates are on; or fewer, if it is negative. */
  void gatesClosed(String table, int change);
}
