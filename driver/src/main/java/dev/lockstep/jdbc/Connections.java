package dev.lockstep.jdbc;

import dev.lockstep.config.Settings;
import java.sql.Connection;
import java.sql.SQLException;

/** Where the entry points hand over a vendor's connection. */
public final class Connections {
  private Connections() {}

  public static Connection wrap(Connection vendor, Settings settings, boolean exclusive)
      throws SQLException {
    return vendor;
  }
}
