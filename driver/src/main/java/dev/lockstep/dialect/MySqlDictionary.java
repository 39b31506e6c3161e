package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.TableFacts;
import dev.lockstep.catalog.TableId;
import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import dev.lockstep.own.Work;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BooleanSupplier;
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
  private static final String SAVEPOINT = "lockstep_dictionary";

  private final OwnSql sql;
  private final MySqlVersion version;
  private final Supplier<MySqlDriver> driver;
  private final BooleanSupplier snapshotHarmless;

  MySqlDictionary(
      OwnSql sql,
      MySqlVersion version,
      Supplier<MySqlDriver> driver,
      BooleanSupplier snapshotHarmless) {
    this.sql = sql;
    this.version = version;
    this.driver = driver;
    this.snapshotHarmless = snapshotHarmless;
  }

  /**
   * Runs questions unless they could start the snapshot. Call it straight after a statement that
   * succeeded, so that the driver's status is current.
   */
  <T> T ask(Work<T> questions, T unknown) throws SQLException {
    Connection connection = sql.connection();
    if (!version.keepsDictionaryInInnoDb()
        || snapshotHarmless.getAsBoolean()
        || driver.get().isIdle(true, true)) {
      return questions.run();
    }
    boolean untouched = driver.get().isIdle(false, true);
    if (connection.getTransactionIsolation() != Connection.TRANSACTION_REPEATABLE_READ) {
      return questions.run();
    }
    if (!untouched) {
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
    return exists(
        "TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND TABLE_TYPE = 'VIEW'",
        table.schema(),
        table.name());
  }

  boolean hasTriggers(TableId table) throws SQLException {
    return exists(
        "TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
        table.schema(),
        table.name());
  }

  boolean hasNonTransactionalTables(String schema) throws SQLException {
    return exists("TABLES WHERE TABLE_SCHEMA = ? AND ENGINE <> 'InnoDB'", schema);
  }

  /**
   * Looks through every schema for foreign keys to the table.
   *
   * @return false if the server skipped a table, as it does during DDL
   */
  boolean readIncomingKeys(TableId table, TableDraft draft) throws SQLException {
    List<String> referenced =
        sql.query(
            new Query(
                "SELECT REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE"
                    + " WHERE REFERENCED_TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?"
                    + " LIMIT 1000000", // Overrides the session's sql_select_limit.
                table.schema(),
                table.name()),
            row -> row.getString(1));
    if (warned()) {
      return false;
    }
    if (referenced.isEmpty()) {
      return true;
    }
    // A foreign key keeps the letter case in which it was written.
    for (String column : draft.columns()) {
      draft.markIf(
          referenced.stream().anyMatch(column::equalsIgnoreCase), column, Column.Mark.REFERENCED);
    }
    draft.markIf(
        exists(
            "REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_SCHEMA = ?"
                + " AND REFERENCED_TABLE_NAME = ? AND DELETE_RULE NOT IN ('RESTRICT', 'NO ACTION')",
            table.schema(),
            table.name()),
        TableFacts.Mark.CASCADES);
    return !warned();
  }

  private boolean warned() throws SQLException {
    return sql.query(new Query("SELECT @@warning_count LIMIT 1"), row -> row.getInt(1)).get(0) > 0;
  }

  private boolean exists(String rows, String... values) throws SQLException {
    Query query = new Query("SELECT 1 FROM information_schema." + rows + " LIMIT 1", values);
    return !sql.query(query, row -> true).isEmpty();
  }
}
