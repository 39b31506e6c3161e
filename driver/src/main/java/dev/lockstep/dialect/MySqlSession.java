package dev.lockstep.dialect;

import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import dev.lockstep.sql.Syntax;
import dev.lockstep.sql.Syntax.Flavor;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What the server says of this session, asked when first needed and kept until it changes. */
final class MySqlSession {
  private final OwnSql sql;
  private final MySqlVersion version;
  private @Nullable State state;
  private @Nullable MySqlGrants grants;

  MySqlSession(OwnSql sql, MySqlVersion version) {
    this.sql = sql;
    this.version = version;
  }

  void forget() {
    state = null;
    grants = null;
  }

  State state() throws SQLException {
    Connection connection = sql.connection();
    // A driver's setting decides which of the two stands for the database.
    String selected = connection.getCatalog() + "." + connection.getSchema();
    State known = state;
    if (known == null || !known.selected.equals(selected)) {
      Query query =
          new Query(
              "SELECT DATABASE(), @@lower_case_table_names, @@sql_mode,"
                  + " CONCAT_WS(' ', @@hostname, @@port, CURRENT_USER()"
                  + (version.hasRoles() ? ", CURRENT_ROLE())" : ")")
                  + " LIMIT 1");
      known = sql.query(query, row -> new State(selected, row)).get(0);
      state = known;
    }
    return known;
  }

  /** The user's privileges as last read. */
  MySqlGrants grants() throws SQLException {
    return grants != null ? grants : freshGrants();
  }

  MySqlGrants freshGrants() throws SQLException {
    MySqlGrants read = MySqlGrants.read(sql);
    grants = read;
    return read;
  }

  /** One reading of the session. */
  static final class State {
    final @Nullable String database;
    final boolean foldsTableNames;
    final Syntax syntax;
    final String viewer;
    private final String selected;

    private State(String selected, ResultSet row) throws SQLException {
      this.selected = selected;
      database = row.getString(1);
      foldsTableNames = row.getInt(2) != 0;
      String mode = String.valueOf(row.getString(3));
      syntax =
          Syntax.of(
              Flavor.MYSQL, !mode.contains("NO_BACKSLASH_ESCAPES"), mode.contains("ANSI_QUOTES"));
      viewer = row.getString(4);
    }
  }
}
