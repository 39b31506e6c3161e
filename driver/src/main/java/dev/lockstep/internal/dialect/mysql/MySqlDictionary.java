package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TriggerBody;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks information_schema what a table's definition does not show.
 *
 * <p>MySQL 8 keeps its dictionary in InnoDB and reads it in the caller's transaction. So above READ
 * COMMITTED a question starts the snapshot, or is answered from one that may miss later DDL.
 */
final class MySqlDictionary {
  /** Overrides the session's {@code sql_select_limit}. */
  static final String ALL_ROWS = " LIMIT 1000000";

  private static final String TRIGGERS =
      " FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?";

  private final QueryRunner sql;
  private final MySqlVersion version;
  private final Action rollBack;

  /** The isolation level, if a question has brought it along: Connector/J would ask the server. */
  private @Nullable String toldLevel;

  /** Whether the level is known to be above READ COMMITTED. Wrongly true, it only costs speed. */
  private boolean knownToKeepSnapshots;

  MySqlDictionary(QueryRunner sql, MySqlVersion version, Action rollBack) {
    this.sql = sql;
    this.version = version;
    this.rollBack = rollBack;
  }

  /** Runs questions, unless they would leave a snapshot behind or get stale answers. */
  <T> T ask(Snapshot snapshot, Work<T> questions, T unknown) throws SQLException {
    Connection connection = sql.connection();
    // WITH_TABLE is safe: the table's metadata lock has stopped DDL since the snapshot began.
    if (!version.keepsDictionaryInInnoDb()
        || connection.getAutoCommit()
        || snapshot == Snapshot.WITH_TABLE) {
      return questions.run();
    }
    toldLevel = null;
    if (snapshot == Snapshot.UNSAFE) {
      knownToKeepSnapshots = knownToKeepSnapshots || keepsSnapshots();
      return knownToKeepSnapshots ? unknown : questions.run();
    }
    return Cleanup.after(
        questions,
        () -> {
          if (keepsSnapshots()) {
            rollBack.run();
          }
        });
  }

  /** Whether questions that start a transaction end with a rollback, by what the last ones told. */
  boolean rollsBack() throws SQLException {
    return version.keepsDictionaryInInnoDb() && keepsSnapshots();
  }

  void sessionChanged() {
    knownToKeepSnapshots = false;
  }

  private boolean keepsSnapshots() throws SQLException {
    return toldLevel != null
        ? !toldLevel.startsWith("READ-")
        : sql.connection().getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  /** With {@code lock}, it first takes the table's metadata lock as a write would, and no row's. */
  boolean hasTriggers(TableId table, boolean lock) throws SQLException {
    String name = Identifiers.backquote(table.schema(), table.name());
    String locking = lock ? ", (SELECT 1 FROM " + name + " WHERE 0 FOR UPDATE)" : "";
    String level = version.keepsDictionaryInInnoDb() ? "@@transaction_isolation" : "NULL";
    String text =
        new MySqlLockQueries(version).select()
            + " (SELECT COUNT(*)"
            + TRIGGERS
            + "), "
            + level
            + locking;
    return sql.query(
            new Query(text + " LIMIT 1", table.schema(), table.name()),
            row -> {
              toldLevel = row.getString(2);
              return row.getInt(1) > 0;
            })
        .get(0);
  }

  List<TriggerBody> triggers(TableId table) throws SQLException {
    return triggers(table, "");
  }

  /** Those that an INSERT, an UPDATE or a DELETE fires. */
  List<TriggerBody> triggers(TableId table, Shape.Kind event) throws SQLException {
    // MariaDB may list several events for one trigger.
    return triggers(table, " AND EVENT_MANIPULATION LIKE '%" + event.name() + "%'");
  }

  /** MariaDB lists a trigger without its body to a user who lacks the TRIGGER privilege. */
  private List<TriggerBody> triggers(TableId table, String condition) throws SQLException {
    String text = "SELECT ACTION_STATEMENT, SQL_MODE" + TRIGGERS + condition + ALL_ROWS;
    return sql.query(
        new Query(text, table.schema(), table.name()),
        row -> {
          String body = row.getString(1);
          return body == null
              ? TriggerBody.UNREADABLE
              : TriggerBody.of(body, MySqlSession.syntax(String.valueOf(row.getString(2))));
        });
  }
}
