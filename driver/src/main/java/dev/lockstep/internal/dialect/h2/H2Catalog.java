package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.dialect.JdbcKeys;
import dev.lockstep.internal.dialect.Rows;
import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The catalog of H2 2. */
final class H2Catalog implements CatalogSource {
  /** A keyword; no such table, in three wordings, database or schema; a broken view; no right. */
  private static final Set<Integer> NOT_FOUND =
      Set.of(42001, 42102, 42103, 42104, 90013, 90079, 90109, 90096);

  /** The class of H2's own tables. Linked tables and those of other engines have another. */
  private static final String OWN_STORE = "org.h2.mvstore.db.MVTable";

  /** Where a session's temporary table shares a real one's name, H2 means the real one. */
  private static final String KIND =
      "SELECT TABLE_TYPE, TABLE_CLASS, EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TRIGGERS"
          + " WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?)"
          + " FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?"
          + " ORDER BY TABLE_TYPE = 'LOCAL TEMPORARY'";

  private static final String COLUMNS =
      "SELECT c.*, d.DOMAIN_DEFAULT, d.DOMAIN_ON_UPDATE, d.PARENT_DOMAIN_NAME"
          + " FROM INFORMATION_SCHEMA.COLUMNS c LEFT JOIN INFORMATION_SCHEMA.DOMAINS d"
          + " ON d.DOMAIN_SCHEMA = c.DOMAIN_SCHEMA AND d.DOMAIN_NAME = c.DOMAIN_NAME"
          + " WHERE c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ? ORDER BY c.ORDINAL_POSITION";

  /** How H2 prints a subquery, or a call of a user's function, whose name it quotes. */
  private static final String MAY_READ_ROWS = "'\\b(SELECT|TABLE)\\b|\"\\('";

  /** Domains nest, so such a check on any domain counts for every table that uses a domain. */
  private static final String RUNS_CODE =
      "SELECT 1 FROM INFORMATION_SCHEMA.CHECK_CONSTRAINTS k WHERE REGEXP_LIKE(CHECK_CLAUSE, "
          + MAY_READ_ROWS
          + ") AND (EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS t"
          + " WHERE t.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND t.CONSTRAINT_NAME = k.CONSTRAINT_NAME"
          + " AND t.TABLE_SCHEMA = ?1 AND t.TABLE_NAME = ?2)"
          + " OR EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.DOMAIN_CONSTRAINTS d, INFORMATION_SCHEMA.COLUMNS c"
          + " WHERE d.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND d.CONSTRAINT_NAME = k.CONSTRAINT_NAME"
          + " AND c.TABLE_SCHEMA = ?1 AND c.TABLE_NAME = ?2 AND c.DOMAIN_NAME IS NOT NULL))"
          + " UNION ALL SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ?1"
          + " AND TABLE_NAME = ?2 AND REGEXP_LIKE(GENERATION_EXPRESSION, "
          + MAY_READ_ROWS
          + ")";

  private final QueryRunner sql;

  H2Catalog(QueryRunner sql) {
    this.sql = sql;
  }

  @Override
  public @Nullable TableId resolve(TableName name) throws SQLException {
    Connection connection = sql.connection();
    String schema;
    String table;
    // Preparing has H2 itself apply its search path, synonyms and case modes. Nothing runs.
    try (PreparedStatement probe = connection.prepareStatement("SELECT * FROM " + name.sql())) {
      ResultSetMetaData columns = probe.getMetaData();
      if (columns.getColumnCount() == 0) {
        return null;
      }
      schema = columns.getSchemaName(1);
      table = columns.getTableName(1);
    } catch (SQLException e) {
      if (NOT_FOUND.contains(e.getErrorCode())) {
        return null;
      }
      throw e;
    }
    Kind kind = kind(schema, table);
    if (kind == null) {
      return null;
    }
    // H2 keeps no version of a table, and reading its facts is cheap.
    TableFacts facts = describe(new TableId("", schema, table, kind.temporary), kind);
    String version = facts == null ? "" : " " + facts.fingerprint();
    return new TableId(
        connection.getMetaData().getUserName() + version, schema, table, kind.temporary);
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    Kind kind = kind(table.schema(), table.name());
    return kind == null ? null : describe(table, kind);
  }

  private @Nullable TableFacts describe(TableId table, Kind kind) throws SQLException {
    if (kind.view || !kind.transactional) {
      return TableDraft.only(kind.view ? TableFacts.Mark.VIEW : TableFacts.Mark.NOT_TRANSACTIONAL);
    }
    TableDraft draft = new TableDraft();
    draft.markIf(kind.triggers, TableFacts.Mark.TRIGGERS);
    Query code = new Query(RUNS_CODE, table.schema(), table.name());
    draft.markIf(!sql.query(code, row -> true).isEmpty(), TableFacts.Mark.RUNS_CODE);
    Rows.each(sql, new Query(COLUMNS, table.schema(), table.name()), row -> addColumn(row, draft));
    JdbcKeys.read(sql.connection().getMetaData(), table, draft);
    return draft.finish();
  }

  /** A trigger is Java code that may do anything. H2 cannot write through a view without one. */
  @Override
  public Undo undo(TableId table, Snapshot snapshot) throws SQLException {
    List<TableId> reached = new ArrayList<>(List.of(table));
    Set<TableId> seen = new HashSet<>();
    for (int i = 0; i < reached.size(); i++) {
      TableId next = reached.get(i);
      Kind kind = kind(next.schema(), next.name());
      if (kind == null || !kind.transactional || kind.triggers) {
        return Undo.INCOMPLETE;
      }
      JdbcKeys.changedWith(sql.connection().getMetaData(), next).stream()
          .filter(seen::add)
          .forEach(reached::add);
    }
    return Undo.PLAIN;
  }

  private @Nullable Kind kind(String schema, String table) throws SQLException {
    return sql.first(new Query(KIND, schema, table, schema, table), Kind::new);
  }

  private static void addColumn(ResultSet row, TableDraft draft) throws SQLException {
    String name = row.getString("COLUMN_NAME");

    // A domain of a domain may inherit either clause.
    boolean inherits = row.getString("PARENT_DOMAIN_NAME") != null;
    draft.add(name, Identifiers.quote(name), H2Types.of(row));
    draft.autoIncrementIf(row.getString("IS_IDENTITY").equals("YES"), name);
    draft.defaultsTo(name, row.getString("COLUMN_DEFAULT"));
    draft.defaultsTo(name, row.getString("DOMAIN_DEFAULT"));
    draft.markIf(inherits, name, Column.Mark.DRAWS_VALUE);
    draft.markIf(row.getBoolean("DEFAULT_ON_NULL"), name, Column.Mark.DRAWS_ON_ZERO);
    boolean onUpdate =
        row.getString("COLUMN_ON_UPDATE") != null || row.getString("DOMAIN_ON_UPDATE") != null;
    draft.markIf(inherits || onUpdate, name, Column.Mark.ON_UPDATE);
    draft.markIf(!row.getBoolean("IS_VISIBLE"), name, Column.Mark.INVISIBLE);
    if (row.getString("IS_GENERATED").equals("ALWAYS")) {
      draft.generated(name, row.getString("GENERATION_EXPRESSION"));
    }
  }

  /** What sort of table it is. */
  private static final class Kind {
    final boolean view;
    final boolean temporary;
    final boolean transactional;
    final boolean triggers;

    Kind(ResultSet row) throws SQLException {
      String type = row.getString(1);
      view = type.equals("VIEW");
      temporary = type.endsWith("TEMPORARY");
      transactional = !temporary && OWN_STORE.equals(row.getString(2));
      triggers = row.getBoolean(3);
    }
  }
}
