package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.log.Version;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** The line that each database gets in the log at its first connection. */
public final class Greeting {
  private static final Log log = Log.of("startup");

  private Greeting() {}

  /** For a connection that is left as the vendor's driver made it. */
  public static void switchedOff(Connection vendor, Settings settings) {
    try {
      if (log.once(ServerAddress.of(vendor.getMetaData().getURL(), 0))) {
        log(vendor, settings, List.of());
      }
    } catch (SQLException | RuntimeException fault) {
      Faults.note(fault);
    }
  }

  static void connected(Connection vendor, Dialect dialect, Settings settings) throws SQLException {
    if (log.once(dialect.server())) {
      try {
        log(vendor, settings, settings.enabled() ? missingGrants(dialect) : List.of());
      } catch (SQLException e) {
        throwIfRolledBack(dialect, e);
        Faults.note(e);
      } catch (RuntimeException fault) {
        Faults.note(fault);
      }
    }
  }

  private static List<String> missingGrants(Dialect dialect) throws SQLException {
    try {
      return dialect.missingGrants();
    } catch (SQLException refused) {
      throwIfRolledBack(dialect, refused);
      return List.of();
    }
  }

  /** A borrowed connection may be in a transaction, whose loss must not go untold. */
  private static void throwIfRolledBack(Dialect dialect, SQLException failure) throws SQLException {
    if (dialect.undoneBy(dialect.classify(failure)) == Undone.TRANSACTION) {
      throw failure;
    }
  }

  private static void log(Connection vendor, Settings settings, List<String> grants)
      throws SQLException {
    DatabaseMetaData server = vendor.getMetaData();
    String database = Objects.toString(vendor.getCatalog(), "");
    log.info(
        LogText.oneLine(
            String.format(
                "Lockstep %s is %s for %s %s%s, with %s.%s",
                Version.TEXT,
                settings.enabled() ? "on" : "off",
                server.getDatabaseProductName(),
                server.getDatabaseProductVersion(),
                database.isEmpty() ? "" : ", database " + database,
                LiveSettings.describe(settings),
                grants.isEmpty()
                    ? ""
                    : " It could do more with these grants: " + String.join("; ", grants) + ".")));
  }
}
