package dev.lockstep.dialect;

import dev.lockstep.catalog.TableId;
import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import dev.lockstep.own.Work;
import dev.lockstep.sql.TriggerBody;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Asks information_schema what a table's definition does not show.
 *
 * <p>MySQL 8 keeps its dictionary in InnoDB and reads it in the caller's transaction, so under
 * REPEATABLE READ a question would start the snapshot. There it is asked only if the snapshot
 * exists already or does not matter, or if the transaction has not reached InnoDB: a rollback to a
 * savepoint from before that point ends InnoDB's transaction, and its snapshot with it.
 */
final class MySqlDictionary {
  /** Overrides the session's {@code sql_select_limit}. */
  static final String ALL_ROWS = " LIMIT 1000000";

  private static final String TRIGGERS =
      " FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?";
  private static final String SAVEPOINT = "lockstep_dictionary";

  private final OwnSql sql;
  private final MySqlVersion version;
  private final Supplier<MySqlDriver> driver;

  MySqlDictionary(OwnSql sql, MySqlVersion version, Supplier<MySqlDriver> driver) {
    this.sql = sql;
    this.version = version;
    this.driver = driver;
  }

  /** Runs questions unless they could start the snapshot, or would be answered from an old one. */
  <T> T ask(Work<T> questions, T unknown) throws SQLException {
    Connection connection = sql.connection();
    if (!version.keepsDictionaryInInnoDb()
        || connection.getAutoCommit()
        || connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED) {
      return questions.run();
    }
    sql.execute("DO 0"); // The driver's status is current only after a plain statement.
    if (!driver.get().isIdle(false, true)) {
      return unknown;
    }
    sql.execute("SAVEPOINT " + SAVEPOINT);
    return Cleanup.after(
        questions,
        () -> {
          sql.execute("ROLLBACK TO SAVEPOINT " + SAVEPOINT);
          sql.execute("RELEASE SAVEPOINT " + SAVEPOINT);
        });
  }

  boolean isView(TableId table) throws SQLException {
    String text =
        "SELECT 1 FROM information_schema.TABLES"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND TABLE_TYPE = 'VIEW' LIMIT 1";
    return !sql.query(new Query(text, table.schema(), table.name()), row -> true).isEmpty();
  }

  /** With {@code lock}, it first takes the table's metadata lock as a write would, and no row's. */
  boolean hasTriggers(TableId table, boolean lock) throws SQLException {
    String name = Identifiers.backquote(table.schema(), table.name());
    // MySQL's time limit for reads must not end a wait that the write would have been allowed.
    String text =
        "SELECT /*+ MAX_EXECUTION_TIME("
            + Integer.MAX_VALUE
            + ") */ (SELECT COUNT(*)"
            + TRIGGERS
            + ")"
            + (lock ? ", (SELECT 1 FROM " + name + " WHERE 0 FOR UPDATE)" : "")
            + " LIMIT 1";
    return sql.query(new Query(text, table.schema(), table.name()), row -> row.getInt(1)).get(0)
        > 0;
  }

  /** MariaDB lists a trigger without its body to a user who lacks the TRIGGER privilege. */
  List<TriggerBody> triggers(TableId table) throws SQLException {
    return sql.query(
        new Query(
            "SELECT ACTION_STATEMENT, SQL_MODE" + TRIGGERS + ALL_ROWS,
            table.schema(),
            table.name()),
        row -> {
          String body = row.getString(1);
          return body == null
              ? TriggerBody.UNREADABLE
              : TriggerBody.of(body, MySqlSession.syntax(String.valueOf(row.getString(2))));
        });
  }
}
