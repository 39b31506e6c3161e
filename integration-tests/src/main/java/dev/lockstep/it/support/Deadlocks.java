package dev.lockstep.it.support;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;

import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Recognises deadlocks without the driver's help, so that tests can judge the driver. */
public final class Deadlocks {
  private static final int INNODB = 1213;
  private static final int RECORD_CHANGED = 1020;
  private static final int H2 = 40001;
  private static final int DM8 = -6403;
  private static final String POSTGRESQL = "40P01";

  private Deadlocks() {}

  /** Whether any vendor's deadlock is in the failure, its causes or its next exceptions. */
  public static boolean isDeadlock(@Nullable Throwable failure) {
    return has(failure, Deadlocks::hasDeadlockCode);
  }

  /** The same for MariaDB's refusal to lock a row that changed since the snapshot. */
  public static boolean isSnapshotConflict(@Nullable Throwable failure) {
    return has(failure, link -> link.getErrorCode() == RECORD_CHANGED);
  }

  /** That, or PostgreSQL's 40001. MySQL's deadlock has that state too, but with a code. */
  public static boolean isSerializationFailure(@Nullable Throwable failure) {
    return isSnapshotConflict(failure)
        || has(failure, link -> link.getErrorCode() == 0 && "40001".equals(link.getSQLState()));
  }

  private static boolean has(@Nullable Throwable failure, Predicate<SQLException> test) {
    return search(failure, test, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private static boolean search(
      @Nullable Throwable failure, Predicate<SQLException> test, Set<Throwable> seen) {
    // The chain of next exceptions can be as long as a batch, so it is walked without recursion.
    Throwable link = failure;
    while (link != null && seen.add(link)) {
      if ((link instanceof SQLException sql && test.test(sql))
          || search(link.getCause(), test, seen)) {
        return true;
      }
      link = link instanceof SQLException sql ? sql.getNextException() : null;
    }
    return false;
  }

  private static boolean hasDeadlockCode(SQLException failure) {
    int code = failure.getErrorCode();
    return code == INNODB || code == H2 || code == DM8 || POSTGRESQL.equals(failure.getSQLState());
  }
}
