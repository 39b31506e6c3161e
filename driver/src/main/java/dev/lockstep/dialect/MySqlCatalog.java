package dev.lockstep.dialect;

import dev.lockstep.catalog.CatalogSource;
import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.TableFacts;
import dev.lockstep.catalog.TableId;
import dev.lockstep.catalog.Undo;
import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import dev.lockstep.sql.Name;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The catalog of MySQL and MariaDB. What the user or the moment hides counts as being there. */
final class MySqlCatalog implements CatalogSource {
  private static final int ACCESS_DENIED = 1142;

  /** No access to the database; no such database; bad names; no such table; a broken view. */
  private static final Set<Integer> NOT_FOUND = Set.of(1044, 1049, 1102, 1103, 1146, 1356, 1932);

  /** On MariaDB, keeps the session's modes from leaving parts of the definition out. */
  private static final String SHOW_CREATE =
      "/*M! SET STATEMENT sql_mode=0, sql_quote_show_create=1 FOR */ SHOW CREATE TABLE ";

  private final OwnSql sql;
  private final MySqlVersion version;
  private final MySqlSession session;
  private final MySqlDictionary dictionary;

  MySqlCatalog(OwnSql sql, MySqlVersion version, MySqlSession session, MySqlDictionary dictionary) {
    this.sql = sql;
    this.version = version;
    this.session = session;
    this.dictionary = dictionary;
  }

  @Override
  public @Nullable TableId resolve(TableName name) throws SQLException {
    MySqlSession.State state = session.state();
    List<Name> parts = name.parts();
    String schema = parts.size() == 1 ? state.database : parts.get(0).text();
    if (schema == null || parts.size() > 2) {
      return null;
    }
    String table = parts.get(parts.size() - 1).text();
    if (state.foldsTableNames) {
      schema = schema.toLowerCase(Locale.ROOT);
      table = table.toLowerCase(Locale.ROOT);
    }
    try {
      MySqlDefinition definition = definition(schema, table);
      // With the definition in the id, another client's ALTER TABLE makes cached facts miss.
      return definition == null
          ? new TableId(state.viewer, schema, table, false) // A temporary table is never hidden.
          : new TableId(
              state.viewer + " " + definition.fingerprint(),
              schema,
              table,
              definition.isTemporary());
    } catch (SQLException e) {
      if (NOT_FOUND.contains(e.getErrorCode())) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    MySqlGrants grants = session.freshGrants();
    MySqlDefinition definition = definition(table.schema(), table.name());
    if (definition == null ? isHiddenView(table) : definition.isView()) {
      return TableDraft.only(TableFacts.Mark.VIEW);
    }
    TableDraft draft = new TableDraft();
    Set<String> indexed = definition == null ? null : definition.describe(table, draft);
    if (indexed == null) {
      return null;
    }
    if (table.temporary()) {
      return draft.finish();
    }
    draft.markIf(
        !grants.onTable(table.schema(), table.name(), "SELECT")
            || !(version.isMariaDb()
                || grants.onTable(table.schema(), table.name(), "UPDATE", "DELETE", "LOCK TABLES")),
        TableFacts.Mark.CANNOT_LOCK);
    Set<TableFacts.Mark> unknown = EnumSet.of(TableFacts.Mark.TRIGGERS, TableFacts.Mark.CASCADES);
    if (seesTriggers(table) || grants.seesEveryForeignKey()) {
      unknown = dictionary.ask(() -> readDependents(table, grants, draft), unknown);
    }
    unknown.forEach(draft::mark);
    if (unknown.contains(TableFacts.Mark.CASCADES)) {
      // InnoDB lets a foreign key refer to any index.
      indexed.forEach(column -> draft.mark(column, Column.Mark.REFERENCED));
    }
    return draft.finish();
  }

  @Override
  public Undo undo(TableId table) throws SQLException {
    MySqlDefinition definition = definition(table.schema(), table.name());
    if (definition == null ? !isHiddenView(table) : keepsWrites(definition)) {
      return Undo.INCOMPLETE;
    }
    boolean view = definition == null || definition.isView();
    return dictionary.ask(() -> undoInReach(table, view), Undo.INCOMPLETE);
  }

  private static boolean keepsWrites(MySqlDefinition definition) {
    return !definition.isView() && !definition.isTransactional();
  }

  private Undo undoInReach(TableId table, boolean view) throws SQLException {
    if (!view && !mayHaveTriggers(table)) {
      return Undo.PLAIN;
    }
    // Triggers and views act as their definer, so they reach tables that the user is not shown.
    return session.grants().onSchema(table.schema(), "SELECT", "INSERT", "UPDATE", "DELETE")
            && !dictionary.hasNonTransactionalTables(table.schema())
        ? Undo.INDIRECT
        : Undo.INCOMPLETE;
  }

  /** Reads triggers and incoming foreign keys, and returns the marks that cannot be ruled out. */
  private Set<TableFacts.Mark> readDependents(TableId table, MySqlGrants grants, TableDraft draft)
      throws SQLException {
    Set<TableFacts.Mark> unknown = EnumSet.noneOf(TableFacts.Mark.class);
    if (mayHaveTriggers(table)) {
      unknown.add(TableFacts.Mark.TRIGGERS);
    }
    // A foreign key is hidden from a user who has no grant on the table that it comes from.
    if (!grants.seesEveryForeignKey() || !dictionary.readIncomingKeys(table, draft)) {
      unknown.add(TableFacts.Mark.CASCADES);
    }
    return unknown;
  }

  private boolean mayHaveTriggers(TableId table) throws SQLException {
    return !seesTriggers(table) || dictionary.hasTriggers(table);
  }

  private boolean seesTriggers(TableId table) throws SQLException {
    return version.showsTriggersToWriters()
        || session.grants().onTable(table.schema(), table.name(), "TRIGGER");
  }

  /** Tells a view, whose definition needs SHOW VIEW, from a table with column privileges only. */
  private boolean isHiddenView(TableId table) throws SQLException {
    sql.execute("DO 0"); // The refusal left the driver without the server's status.
    return dictionary.ask(() -> dictionary.isView(table), false);
  }

  /** Returns null if the user may not see the definition. */
  private @Nullable MySqlDefinition definition(String schema, String table) throws SQLException {
    String name = Identifiers.backquote(schema) + "." + Identifiers.backquote(table);
    try {
      return sql.first(new Query(SHOW_CREATE + name), row -> new MySqlDefinition(row.getString(2)));
    } catch (SQLException e) {
      if (e.getErrorCode() == ACCESS_DENIED) {
        return null;
      }
      throw e;
    }
  }
}
