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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The catalog of MySQL and MariaDB. Queries give the schema and the table as constants, so that the
 * server opens that table alone. Those that return many rows have a LIMIT, which overrides the
 * session's {@code sql_select_limit}.
 */
final class MySqlCatalog implements CatalogSource {
  private static final int ACCESS_DENIED = 1142;

  /** No access to the database; no such database; bad names; no such table; a broken view. */
  private static final Set<Integer> NOT_FOUND = Set.of(1044, 1049, 1102, 1103, 1146, 1356, 1932);

  private static final String OF_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
  private static final String ALL_ROWS = " LIMIT 1000000";
  private static final Pattern NEXT_ID = Pattern.compile(" AUTO_INCREMENT=\\d+");
  private static final Pattern TEMPORARY = Pattern.compile("CREATE (GLOBAL )?TEMPORARY ");

  private final OwnSql sql;
  private final MySqlVersion version;
  private final MySqlSession session;

  MySqlCatalog(OwnSql sql, MySqlVersion version, MySqlSession session) {
    this.sql = sql;
    this.version = version;
    this.session = session;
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
    String definition;
    try {
      definition = definition(schema, table);
    } catch (SQLException e) {
      if (NOT_FOUND.contains(e.getErrorCode())) {
        return null;
      }
      throw e;
    }
    if (definition == null) {
      // Not a temporary table, then: those need no privilege.
      TableId id = new TableId(state.viewer, schema, table, false);
      return kind(id) == null ? null : id;
    }
    // With the definition in the id, another client's ALTER TABLE makes cached facts miss.
    String viewer = state.viewer + " " + NEXT_ID.matcher(definition).replaceFirst("").hashCode();
    return new TableId(viewer, schema, table, TEMPORARY.matcher(definition).lookingAt());
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    if (table.temporary()) {
      return TableDraft.only(TableFacts.Mark.NOT_TRANSACTIONAL);
    }
    Kind kind = kind(table);
    if (kind == null) {
      return null;
    }
    if (kind.view) {
      return TableDraft.only(TableFacts.Mark.VIEW);
    }
    String definition = definition(table.schema(), table.name());
    if (definition == null) {
      return null; // The user has privileges on some columns only, and is not shown the others.
    }
    MySqlGrants grants = session.freshGrants();
    TableDraft draft = new TableDraft();
    draft.markIf(!kind.transactional, TableFacts.Mark.NOT_TRANSACTIONAL);
    draft.markIf(kind.versioned, TableFacts.Mark.HISTORY);
    draft.markIf(mayHaveTriggers(table, kind), TableFacts.Mark.TRIGGERS);
    // Rows with different keys can collide on a period.
    draft.markIf(definition.contains(" WITHOUT OVERLAPS"), TableFacts.Mark.SECOND_UNIQUE);
    Set<String> unreadable = readColumns(table, draft);
    Set<String> indexed = readIndexes(table, draft);
    draft.markIf(
        !Collections.disjoint(unreadable, draft.key())
            || !(version.isMariaDb()
                || grants.onTable(table.schema(), table.name(), "UPDATE", "DELETE", "LOCK TABLES")),
        TableFacts.Mark.CANNOT_LOCK);
    draft.markIf(refersToItself(table), TableFacts.Mark.SELF_REFERENCE);
    if (!grants.writesEverywhere() || !readIncomingKeys(table, draft)) {
      // Foreign keys from unseen tables are hidden, and InnoDB lets them refer to any index.
      indexed.forEach(column -> draft.mark(column, Column.Mark.REFERENCED));
      draft.mark(TableFacts.Mark.CASCADES);
    }
    return draft.finish();
  }

  @Override
  public Undo undo(TableId table) throws SQLException {
    Kind kind = table.temporary() ? null : kind(table);
    if (kind == null || !(kind.view || kind.transactional)) {
      return Undo.INCOMPLETE;
    }
    if (!kind.view && !mayHaveTriggers(table, kind)) {
      return Undo.PLAIN;
    }
    // Triggers and views act as their definer, so they reach tables that the user is not shown.
    if (!session.grants().onSchema(table.schema(), "SELECT", "INSERT", "UPDATE", "DELETE")) {
      return Undo.INCOMPLETE;
    }
    Query keepsWrites =
        new Query(
            "SELECT 1 FROM information_schema.TABLES"
                + " WHERE TABLE_SCHEMA = ? AND ENGINE <> 'InnoDB' LIMIT 1",
            table.schema());
    return sql.query(keepsWrites, row -> true).isEmpty() ? Undo.INDIRECT : Undo.INCOMPLETE;
  }

  /** Returns the CREATE statement, or null if the user may not see it. */
  private @Nullable String definition(String schema, String table) throws SQLException {
    String name = Identifiers.backquote(schema) + "." + Identifiers.backquote(table);
    try {
      return sql.first(new Query("SHOW CREATE TABLE " + name), row -> row.getString(2));
    } catch (SQLException e) {
      if (e.getErrorCode() == ACCESS_DENIED) {
        return null;
      }
      throw e;
    }
  }

  private @Nullable Kind kind(TableId table) throws SQLException {
    return sql.first(
        new Query(
            "SELECT TABLE_TYPE, ENGINE, (SELECT COUNT(*) FROM information_schema.TRIGGERS"
                + " WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?)"
                + " FROM information_schema.TABLES"
                + OF_TABLE
                + " LIMIT 1",
            table.schema(),
            table.name(),
            table.schema(),
            table.name()),
        Kind::new);
  }

  private boolean mayHaveTriggers(TableId table, Kind kind) throws SQLException {
    return kind.triggers
        || !(version.showsTriggersToWriters()
            || session.grants().onTable(table.schema(), table.name(), "TRIGGER"));
  }

  /** Returns the columns that the user may not read. */
  private Set<String> readColumns(TableId table, TableDraft draft) throws SQLException {
    Set<String> unreadable = new HashSet<>();
    Rows.each(
        sql,
        about(table, "SELECT * FROM information_schema.COLUMNS", " ORDER BY ORDINAL_POSITION"),
        row -> {
          String name = row.getString("COLUMN_NAME");
          String extra = String.valueOf(row.getString("EXTRA")).toLowerCase(Locale.ROOT);
          boolean counts = extra.contains("auto_increment");
          // MariaDB prints every default as SQL; MySQL only those that it flags.
          boolean computed = version.isMariaDb() || extra.contains("default_generated");
          draft.add(name, Identifiers.backquote(name), MySqlTypes.of(row));
          draft.markIf(counts, name, Column.Mark.DRAWS_ON_ZERO);
          draft.markIf(
              counts || (computed && Expressions.drawsValue(row.getString("COLUMN_DEFAULT"))),
              name,
              Column.Mark.DRAWS_VALUE);
          draft.markIf(extra.contains("on update"), name, Column.Mark.ON_UPDATE);
          draft.markIf(extra.contains("invisible"), name, Column.Mark.INVISIBLE);
          if (extra.contains(" generated")) {
            draft.generated(name, row.getString("GENERATION_EXPRESSION"));
          }
          if (!String.valueOf(row.getString("PRIVILEGES")).contains("select")) {
            unreadable.add(name);
          }
        });
    return unreadable;
  }

  /** Returns the columns that are in any index. */
  private Set<String> readIndexes(TableId table, TableDraft draft) throws SQLException {
    Set<String> indexed = new HashSet<>();
    List<String> key = new ArrayList<>();
    Rows.each(
        sql,
        about(table, "SELECT * FROM information_schema.STATISTICS", " ORDER BY SEQ_IN_INDEX"),
        row -> {
          String column = row.getString("COLUMN_NAME");
          boolean unique = row.getInt("NON_UNIQUE") == 0;
          boolean primary = row.getString("INDEX_NAME").equals("PRIMARY");
          draft.markIf(unique && !primary, TableFacts.Mark.SECOND_UNIQUE);
          if (column == null) {
            if (unique) {
              draft.markInputs(row.getString("EXPRESSION"), Column.Mark.UNIQUE);
            }
            return;
          }
          indexed.add(column);
          draft.markIf(unique, column, Column.Mark.UNIQUE);
          if (primary) {
            key.add(column);
            if (row.getInt("SUB_PART") > 0) {
              draft.incomparable(column);
            }
          }
        });
    draft.key(key);
    return indexed;
  }

  private boolean refersToItself(TableId table) throws SQLException {
    Query query =
        about(
            table,
            "SELECT 1 FROM information_schema.KEY_COLUMN_USAGE",
            " AND REFERENCED_TABLE_SCHEMA = TABLE_SCHEMA AND REFERENCED_TABLE_NAME = TABLE_NAME");
    return !sql.query(query, row -> true).isEmpty();
  }

  /**
   * Looks through every schema for foreign keys to the table.
   *
   * @return false if the server skipped a table, as it does during DDL
   */
  private boolean readIncomingKeys(TableId table, TableDraft draft) throws SQLException {
    List<String> referenced =
        sql.query(
            new Query(
                "SELECT REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE"
                    + " WHERE REFERENCED_TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?"
                    + ALL_ROWS,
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
    Query actions =
        new Query(
            "SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS"
                + " WHERE UNIQUE_CONSTRAINT_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?"
                + " AND DELETE_RULE NOT IN ('RESTRICT', 'NO ACTION') LIMIT 1",
            table.schema(),
            table.name());
    draft.markIf(!sql.query(actions, row -> true).isEmpty(), TableFacts.Mark.CASCADES);
    return !warned();
  }

  private boolean warned() throws SQLException {
    return sql.query(new Query("SELECT @@warning_count LIMIT 1"), row -> row.getInt(1)).get(0) > 0;
  }

  private static Query about(TableId table, String select, String rest) {
    return new Query(select + OF_TABLE + rest + ALL_ROWS, table.schema(), table.name());
  }

  /** What sort of table it is. */
  private static final class Kind {
    final boolean view;
    final boolean versioned;
    final boolean transactional;
    final boolean triggers;

    Kind(ResultSet row) throws SQLException {
      String type = row.getString(1);
      view = type.endsWith("VIEW");
      versioned = type.equals("SYSTEM VERSIONED");
      // Other engines that claim transactions keep their rows elsewhere, or lock differently.
      transactional = "InnoDB".equalsIgnoreCase(row.getString(2)) && !type.equals("SEQUENCE");
      triggers = row.getInt(3) > 0;
    }
  }
}
