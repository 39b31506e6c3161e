package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the server says of this session, asked when first needed and kept until it changes. */
final class MySqlSession {
  private static final Pattern ABRIDGING_MODE = Pattern.compile("\\b(ANSI|NO_\\w+_OPTIONS)\\b");

  /** On MariaDB, keeps the session's modes from leaving parts of the definition out. */
  private static final String SHOW_CREATE =
      "/*M! SET STATEMENT sql_mode=0, sql_quote_show_create=1 FOR */ SHOW CREATE TABLE ";

  private static final int ACCESS_DENIED = 1142;

  /** ProxySQL answers this itself, if it is spelt exactly so. */
  private static final String VERSION_COMMENT = "select @@version_comment limit 1";

  private final QueryRunner sql;
  private final MySqlVersion version;
  private @Nullable State state;
  private @Nullable MySqlGrants grants;
  private @Nullable Boolean behindProxySql;

  MySqlSession(QueryRunner sql, MySqlVersion version) {
    this.sql = sql;
    this.version = version;
  }

  static Syntax syntax(String mode) {
    return MySqlSyntax.of(hasBackslashEscapes(mode), mode.contains("ANSI_QUOTES"));
  }

  static boolean hasBackslashEscapes(String mode) {
    return !mode.contains("NO_BACKSLASH_ESCAPES");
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
                  + ", @@sql_quote_show_create LIMIT 1");
      known = sql.query(query, row -> new State(selected, row)).get(0);
      state = known;
    }
    return known;
  }

  /**
   * ProxySQL ties a session to one host group when it sees a SET that it does not know. Every later
   * statement that it routes elsewhere then fails.
   */
  boolean isBehindProxySql() throws SQLException {
    if (behindProxySql == null) {
      behindProxySql = sql.show(VERSION_COMMENT, row -> row.getString(1)).contains("(ProxySQL)");
    }
    return behindProxySql;
  }

  /** A table's whole definition; null if the user may not see it, or the session cannot show it. */
  @Nullable MySqlDefinition definition(String schema, String table) throws SQLException {
    Query show = new Query(SHOW_CREATE + Identifiers.backquote(schema, table));
    Work<MySqlDefinition> read =
        () -> sql.query(show, row -> new MySqlDefinition(row.getString(2))).get(0);
    try {
      return version.isMariaDb() || !state().abridgesDefinitions ? read.run() : inPlainModes(read);
    } catch (SQLException e) {
      if (e.getErrorCode() == ACCESS_DENIED) {
        return null;
      }
      throw e;
    }
  }

  /** MySQL cannot set a mode for one SHOW, so the session's is changed and put back. */
  private <T> @Nullable T inPlainModes(Work<T> work) throws SQLException {
    Query query = new Query("SELECT @@sql_mode, @@sql_quote_show_create LIMIT 1");
    Map.Entry<String, Boolean> modes =
        sql.query(query, row -> Map.entry(row.getString(1), row.getBoolean(2))).get(0);
    // ProxySQL knows sql_mode, but not every release knows the other variable.
    boolean quotes = modes.getValue();
    if (!quotes && isBehindProxySql()) {
      return null;
    }
    // The modes are the server's own keywords.
    String restore = "SET SESSION sql_mode = '" + modes.getKey() + "'";
    sql.execute("SET SESSION sql_mode = ''" + (quotes ? "" : ", sql_quote_show_create = 1"));
    return Cleanup.after(
        work, () -> sql.execute(restore + (quotes ? "" : ", sql_quote_show_create = 0")));
  }

  /** The user's privileges as last read. */
  MySqlGrants grants() throws SQLException {
    return grants != null ? grants : freshGrants();
  }

  MySqlGrants freshGrants() throws SQLException {
    grants = MySqlGrants.read(sql);
    return grants;
  }

  /** One reading of the session. */
  static final class State {
    final @Nullable String database;
    final boolean foldsTableNames;
    final Syntax syntax;
    final boolean backslashEscapes;
    final String viewer;

    /** Whether the session's modes make SHOW CREATE TABLE leave out options or quotes. */
    final boolean abridgesDefinitions;

    private final String selected;

    private State(String selected, ResultSet row) throws SQLException {
      this.selected = selected;
      database = row.getString(1);
      foldsTableNames = row.getInt(2) != 0;
      String mode = String.valueOf(row.getString(3));
      syntax = syntax(mode);
      backslashEscapes = hasBackslashEscapes(mode);
      viewer = row.getString(4);
      abridgesDefinitions = ABRIDGING_MODE.matcher(mode).find() || !row.getBoolean(5);
    }
  }
}
