package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A batch as one or a few statements. If each finds as many rows as it has entries, and warns of
 * nothing, every entry's count is one. Otherwise the caller must undo them, and send the entries.
 *
 * <p>A {@link FuseCheck} comes first, since not every change to the table would show in that count.
 */
final class Fusion {
  /** Whether it failed on a time limit that each entry would have had to itself. */
  boolean late;

  private final Fuser fuser;
  private final Transaction transaction;
  private final Arrangement arrangement;
  private final List<FusedSql.Write> writes;

  Fusion(Fuser fuser, Arrangement arrangement, List<FusedSql.Write> writes) {
    this.fuser = fuser;
    this.arrangement = arrangement;
    this.writes = writes;
    transaction = fuser.transaction;
  }

  boolean isOneStatement() {
    return writes.size() == 1;
  }

  /** Whether the table is as it was when the statements were built. If so, it stays so. */
  boolean fitsTable() throws SQLException {
    return fuser.check.passes();
  }

  /** Returns whether the statements did just what the entries would have. */
  boolean send(Call call, VendorStatement statement) throws SQLException {
    for (FusedSql.Write write : writes) {
      if (send(write.query, call, statement) != write.rows) {
        fuser.history.missed();
        return false;
      }
    }
    fuser.history.succeeded();
    return true;
  }

  /** Leaves the statement as if its batch had run, and returns that batch's counts. */
  Result finish(Call call, VendorStatement statement) throws SQLException {
    statement.skipBatch(call, fuser.server.countsShown(call.count()));
    return Result.of(arrangement.countsOfOne());
  }

  /** Stops fusing the table, and returns the failure for a batch that could not be undone. */
  SQLException leftTrace(@Nullable SQLException failure) {
    fuser.table.stop();
    return failure != null && !late
        ? failure
        : new SQLTransactionRollbackException(
            "Lockstep sent a batch on "
                + fuser.name
                + " as one statement and had to roll that back, but the table or one of its"
                + " triggers has a write that no rollback undoes. So the batch was not sent again. Roll back and retry: Lockstep has"
                + " stopped fusing this table. To keep it so after a restart, set lockstep.table."
                + fuser.name.simpleName()
                + ".fuse=false.",
            "40000");
  }

  private int send(Query query, Call call, VendorStatement statement) throws SQLException {
    QueryRunner sql = transaction.sql();
    long start = System.nanoTime();
    try {
      return call.isPreparedBatch()
          ? sql.write(query, fuser.seconds)
          : sql.write(statement.jdbc(), query, fuser.seconds);
    } catch (SQLException e) {
      Failure failure = transaction.dialect().classify(e);
      late = failure == Failure.CANCELLED && ranOutOfTime(e, start);
      if (late || failure == Failure.ORDINARY) {
        fuser.history.missed();
      }
      throw late ? new SQLException("A fused statement ran out of a time limit") : e;
    } catch (RuntimeException e) {
      fuser.history.missed();
      throw new SQLException("The vendor's driver refused a fused statement", e);
    }
  }

  /** Whether a limit ended the statement that each entry would have had to itself. */
  private boolean ranOutOfTime(SQLException failure, long start) {
    return !transaction.sql().deadline().isCancelled()
        && (transaction.dialect().lockQueries().isTimeLimit(failure)
            || (fuser.seconds > 0
                && !transaction.sql().deadline().hasExpired()
                && System.nanoTime() - start >= TimeUnit.SECONDS.toNanos(fuser.seconds)));
  }
}
