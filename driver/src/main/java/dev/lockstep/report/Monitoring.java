package dev.lockstep.report;

import dev.lockstep.call.Call;
import dev.lockstep.config.Settings;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.event.Observer;
import dev.lockstep.event.Refusal;
import dev.lockstep.event.Tactic;
import dev.lockstep.log.Log;
import dev.lockstep.own.OwnSql;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Makes the observer of each connection. */
public final class Monitoring {
  private static final Log log = Log.of("report");

  private Monitoring() {}

  /** Unregisters the MBeans, so that the JVM holds nothing of this copy of Lockstep. */
  public static void shutdown() {}

  public static Observer observe(OwnSql sql, Dialect dialect, Settings settings) {
    return new Observer() {
      @Override
      public void running(Call call) {}

      @Override
      public void ended() {}

      @Override
      public void ordered(TableName table, Tactic tactic, String reason, int collapsed) {}

      @Override
      public void recipeSkipped(TableName table, String recipe, String reason) {
        log.debug(recipe + " was skipped for " + table + ": " + reason);
      }

      @Override
      public void deadlocked(@Nullable Call call, SQLException exception) {}

      @Override
      public void healed(int attempts) {
        log.debug("A deadlock was healed by " + attempts + " replay(s)");
      }

      @Override
      public void surfaced(Refusal refusal) {
        log.debug("A deadlock reached the application: " + refusal.reason());
      }

      @Override
      public void lockTimedOut(@Nullable Call call, SQLException exception) {}

      @Override
      public void waited(TableName table, long nanos, boolean admitted) {}

      @Override
      public void gateChanged(String table, boolean closed) {}
    };
  }
}
