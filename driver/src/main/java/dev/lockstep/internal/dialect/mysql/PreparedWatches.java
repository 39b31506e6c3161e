package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import java.util.List;

/**
 * Watches with a prepared {@link ExplainedWrite}, which needs no grant and never reaches the
 * binlog. Asking the catalog would take about five times as long.
 *
 * <p>After DDL on a table that a prepared statement uses, even through a trigger, the server
 * silently parses the statement again. That is made visible: a literal gets the collation that the
 * session has at parsing, and the statement fails unless that is {@link #MARK}. The session has
 * that collation only during the PREPARE.
 */
final class PreparedWatches implements DdlWatches {
  /** It is for classical Latin, and its character set holds any table's name. */
  static final String MARK = "utf8mb4_roman_ci";

  /** The error quotes the literal, and MariaDB's driver logs the error. */
  private static final String FALSE_OR_OVERFLOW =
      "~0 + (COLLATION('Lockstep has noticed DDL; nothing is wrong') <> '" + MARK + "') = 0";

  /**
   * MariaDB tells a new trigger by its time stamp, and so misses one that a backup held up, or that
   * joins another. But after DDL on any trigger, view or routine, it parses again each statement
   * that names a routine. This names one in a WITH that is never used, so it needs no grant. A
   * function that did not exist would serve too, but each check would then lock {@code mysql.proc},
   * and so spoil {@link TableLockProbe}.
   *
   * <p>Some versions resolve the outer WITH although it is unused, but leave the one before VALUES.
   * VALUES alone would be slower.
   */
  private static final String NAMES_ROUTINE =
      " AND EXISTS (WITH a AS (WITH b AS (SELECT sys.quote_identifier(0)) VALUES (1)) SELECT 1)";

  private static final int OVERFLOW = 1690;
  private static final int NO_SUCH_STATEMENT = 1243;

  private final QueryRunner sql;
  private final MySqlVersion version;
  private final MySqlDriver driver;
  private final MySqlSession session;

  PreparedWatches(QueryRunner sql, MySqlVersion version, MySqlDriver driver, MySqlSession session) {
    this.sql = sql;
    this.version = version;
    this.driver = driver;
    this.session = session;
  }

  @Override
  public Object owner() {
    return driver.connection.targetOr(sql.connection());
  }

  @Override
  public boolean start(String name, TableId table, TableFacts facts, Shape.Kind kind)
      throws SQLException {
    // ProxySQL would tie the connection to one server session for good.
    if (session.isBehindProxySql() || version.lacksSysSchema() || !hasRoom()) {
      return false;
    }
    String where = FALSE_OR_OVERFLOW + (version.isMariaDb() ? NAMES_ROUTINE : "");
    String explain = new ExplainedWrite(table, facts, kind, where).text;
    String escaped = session.state().backslashEscapes ? explain.replace("\\", "\\\\") : explain;
    String literal = "'" + escaped.replace("'", "''") + "'";
    String own = sql.show("SELECT @@collation_connection LIMIT 1", row -> row.getString(1)).get(0);
    return new SessionVariable(sql, "collation_connection", "'" + own + "'")
        .with(
            "'" + MARK + "'",
            () -> {
              sql.runUnprepared("PREPARE " + name + " FROM " + literal);
              return true;
            });
  }

  /** All the server's clients share one limit, so three quarters of it are left to them. */
  private boolean hasRoom() throws SQLException {
    List<Long> inUse = StatusCounters.read(sql, "GLOBAL STATUS LIKE 'Prepared_stmt_count'");
    long limit = sql.show("SELECT @@max_prepared_stmt_count LIMIT 1", row -> row.getLong(1)).get(0);
    return !inUse.isEmpty() && inUse.get(0) < limit / 4;
  }

  @Override
  public boolean check(String name) throws SQLException {
    return passes(() -> sql.runUnprepared("EXECUTE " + name));
  }

  @Override
  public void stop(String name) throws SQLException {
    passes(() -> sql.execute("DEALLOCATE PREPARE " + name));
  }

  /** These two failures never cost the transaction. Of any other, that must be found out. */
  private static boolean passes(Action statement) throws SQLException {
    try {
      statement.run();
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() != OVERFLOW && e.getErrorCode() != NO_SUCH_STATEMENT) {
        throw e;
      }
      return false;
    }
  }
}
