package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.dialect.JdbcKeys;
import dev.lockstep.internal.dialect.Rows;
import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.TriggerBody;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The catalog of DM8: the driver's standard metadata, and one query for what that leaves out.
 *
 * <p>SYSOBJECTS, SYSINDEXES and SYSCONS take the role SOI. The manual is not consistent on whether
 * a new user has it.
 */
final class DamengCatalog implements CatalogSource {
  /** The indexes {@code X} of table {@code O}. Its rows are stored in one of them. */
  private static final String COUNT_INDEXES =
      "SELECT COUNT(*) FROM SYS.SYSOBJECTS N, SYS.SYSINDEXES X"
          + " WHERE N.PID = O.ID AND N.SUBTYPE$ = 'INDEX' AND X.ID = N.ID";

  /**
   * A table's type, and counts of its triggers, its unique indexes on expressions (bit 2 of XTYPE),
   * its indexes that are not a temporary table's (bit 8 of FLAG), and the routines that its checks
   * may call. The administrator's manual lists these columns and bits in its first appendix.
   */
  private static final String KIND =
      "SELECT BITAND(O.INFO3, 127),"
          + " (SELECT COUNT(*) FROM ALL_TRIGGERS G"
          + " WHERE G.TABLE_OWNER = S.NAME AND G.TABLE_NAME = O.NAME), ("
          + COUNT_INDEXES
          + " AND X.ISUNIQUE <> 'N' AND BITAND(X.XTYPE, 2) <> 0), ("
          + COUNT_INDEXES
          + " AND BITAND(X.FLAG, 8) = 0),"
          + " (SELECT COUNT(*) FROM SYS.SYSCONS C, SYS.SYSOBJECTS F"
          + " WHERE C.TABLEID = O.ID AND C.TYPE$ = 'C' AND F.SUBTYPE$ IN ('PROC', 'PKG')"
          + " AND INSTR(UPPER(C.CHECKINFO), UPPER(F.NAME)) > 0)"
          + " FROM SYS.SYSOBJECTS S, SYS.SYSOBJECTS O WHERE S.TYPE$ = 'SCH' AND S.NAME = ?"
          + " AND O.SCHID = S.ID AND O.SUBTYPE$ = 'UTAB' AND O.NAME = ?";

  /** The types of HUGE tables. Some have no undo log, and their keys need not be unique. */
  private static final int FIRST_HUGE = 0x21;

  private static final int LAST_HUGE = 0x27;

  /** The bit of a table's type by which Dameng's driver knows a temporary table. */
  private static final int TEMPORARY = 0x40;

  /** The body is the whole CREATE TRIGGER. */
  private static final String TRIGGERS =
      "SELECT OWNER, TRIGGER_BODY FROM ALL_TRIGGERS WHERE TABLE_OWNER = ? AND TABLE_NAME = ?";

  /**
   * Routines, packages, views, synonyms and whatever else may stand for code. Without its schema
   * the name may mean a view that hides some.
   */
  private static final String CODE =
      "SELECT 1 FROM SYS.SYSOBJECTS WHERE (TYPE$ = 'DSYNOM' OR (TYPE$ = 'SCHOBJ'"
          + " AND SUBTYPE$ NOT IN ('UTAB', 'STAB', 'SEQ', 'TRIG'))) AND UPPER(NAME)";

  /** A transaction of its own, dynamic SQL, the session's last key, or a routine of the server. */
  private static final Pattern UNSAFE_WORD =
      Pattern.compile(
          "PRAGMA|COMMIT|ROLLBACK|SAVEPOINT|EXECUTE|OPEN|TRUNCATE|CURRVAL|SCOPE_IDENTITY|IDENT_CURRENT"
              + "|(SP|SF|DBMS|UTL)_.*");

  /** The most tables that are followed, and the most distinct words of a trigger. */
  private static final int MAX_REACH = 64;

  private static final int MAX_WORDS = 1_000;

  private final QueryRunner sql;
  private final Syntax syntax;

  DamengCatalog(QueryRunner sql, Syntax syntax) {
    this.syntax = syntax;
    this.sql = sql;
  }

  @Override
  public @Nullable TableId resolve(TableName name) throws SQLException {
    String schema = name.parts().size() == 1 ? sql.connection().getSchema() : null;
    TableId found = find(name, schema, "TABLE", "VIEW");
    TableFacts facts = found == null ? null : describe(found);
    if (found == null || facts == null) {
      return found;
    }
    // No documented version of a table is sure to change with its triggers, so hash the facts.
    String viewer = sql.connection().getMetaData().getUserName() + " " + facts.fingerprint();
    return new TableId(viewer, found.schema(), found.name(), false);
  }

  /** Follows triggers and the actions of foreign keys to the tables that they write, each once. */
  @Override
  public Undo undo(TableId table, Snapshot snapshot) throws SQLException {
    Undo undo = Undo.PLAIN;
    List<TableId> reached = new ArrayList<>(List.of(table));
    Set<List<String>> seen = new HashSet<>();
    for (int i = 0; i < reached.size(); i++) {
      TableId next = reached.get(i);
      if (!seen.add(List.of(next.schema(), next.name()))) {
        continue;
      }
      Kind kind = kind(next);
      if (kind == null
          || !kind.transactional
          || seen.size() > MAX_REACH
          || (kind.triggers && !addWrittenByTriggers(next, reached))) {
        return Undo.INCOMPLETE;
      }
      undo = mayHaveTriggers(next, kind) ? Undo.INDIRECT : undo;
      reached.addAll(JdbcKeys.changedWith(sql.connection().getMetaData(), next));
    }
    return undo;
  }

  /** Returns false if a trigger may do more than write to tables. */
  private boolean addWrittenByTriggers(TableId table, List<TableId> written) throws SQLException {
    List<Map.Entry<String, TriggerBody>> triggers =
        sql.query(
            new Query(TRIGGERS, table.schema(), table.name()),
            row ->
                Map.entry(
                    row.getString(1),
                    TriggerBody.ofDefinition(String.valueOf(row.getString(2)), syntax)));
    for (Map.Entry<String, TriggerBody> trigger : triggers) {
      TriggerBody body = trigger.getValue();
      if (!body.understood() || body.changesSession() || mayRunOtherCode(body.words())) {
        return false;
      }
      for (TableName name : body.written()) {
        TableId id = find(name, trigger.getKey(), "TABLE");
        if (id == null) {
          return false;
        }
        written.add(id);
      }
    }
    return true;
  }

  private boolean mayRunOtherCode(Set<String> words) throws SQLException {
    if (words.size() > MAX_WORDS || words.stream().anyMatch(UNSAFE_WORD.asMatchPredicate())) {
      return true;
    }
    String[] names = words.stream().filter(word -> !word.equals("DUAL")).toArray(String[]::new);
    String list = String.join(", ", Collections.nCopies(names.length, "?"));
    return !sql.query(new Query(CODE + " IN (" + list + ")", names), row -> true).isEmpty();
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    Kind kind = kind(table);
    if (kind == null) {
      boolean view = find(table.schema(), table.name(), "VIEW") != null;
      return view ? TableDraft.only(TableFacts.Mark.VIEW) : null;
    }
    DatabaseMetaData metaData = sql.connection().getMetaData();
    TableDraft draft = new TableDraft();
    draft.markIf(!kind.transactional, TableFacts.Mark.NOT_TRANSACTIONAL);
    draft.markIf(mayHaveTriggers(table, kind), TableFacts.Mark.TRIGGERS);
    draft.markIf(kind.checksCallRoutines, TableFacts.Mark.RUNS_CODE);
    ResultSet columns = metaData.getColumns(null, table.schema(), table.name(), "%");
    Rows.eachOf(table, "", columns, row -> addColumn(row, draft));
    // The driver lists only the foreign keys that refer to a primary key.
    Set<String> unique = JdbcKeys.read(metaData, table, draft);
    unique.forEach(column -> draft.mark(column, Column.Mark.REFERENCED));
    draft.markIf(!unique.isEmpty(), TableFacts.Mark.SELF_REFERENCE);
    draft.markIf(!unique.isEmpty(), TableFacts.Mark.CASCADES);
    draft.markIf(kind.uniqueExpressions, TableFacts.Mark.SECOND_UNIQUE);
    if (kind.uniqueExpressions) {
      draft.markInputs(null, Column.Mark.UNIQUE);
    }
    return draft.finish();
  }

  private static void addColumn(ResultSet row, TableDraft draft) throws SQLException {
    String name = row.getString("COLUMN_NAME");
    int jdbcType = row.getInt("DATA_TYPE");

    draft.add(name, Identifiers.quote(name), type(jdbcType, row));
    draft.autoIncrementIf("YES".equals(row.getString("IS_AUTOINCREMENT")), name);
    draft.defaultsTo(name, row.getString("COLUMN_DEF"));
    // The metadata does not show ON UPDATE, which any of these may have.
    boolean stamp = jdbcType == Types.TIMESTAMP || jdbcType == Types.TIMESTAMP_WITH_TIMEZONE;
    draft.markIf(stamp, name, Column.Mark.ON_UPDATE);
    if ("YES".equals(row.getString("IS_GENERATEDCOLUMN"))) {
      draft.generated(name, null);
    }
  }

  private static ColumnType type(int jdbcType, ResultSet row) throws SQLException {
    int size = row.getInt("COLUMN_SIZE");
    int scale = row.getInt("DECIMAL_DIGITS");
    switch (jdbcType) {
      case Types.TINYINT:
        return ColumnType.signed(8);
      case Types.SMALLINT:
        return ColumnType.signed(16);
      case Types.INTEGER:
        return ColumnType.signed(32);
      case Types.BIGINT:
        return ColumnType.signed(64);
      case Types.NUMERIC:
      case Types.DECIMAL:
        // With no precision it keeps 38 digits, so whole numbers of that many are exact.
        return size > 0 ? ColumnType.decimal(size, scale, true) : ColumnType.decimal(38, 0, true);
      case Types.CHAR:
      case Types.NCHAR:
        return ColumnType.sized(Family.CASELESS_TEXT, size, true, null);
      case Types.VARCHAR:
      case Types.NVARCHAR:
        return ColumnType.sized(Family.CASELESS_TEXT, size, false, null);
      case Types.BINARY:
        return ColumnType.sized(Family.BINARY, size, true, null);
      case Types.DATE:
        return ColumnType.of(Family.DATE, 0, null);
      case Types.TIMESTAMP:
        boolean zoned = row.getString("TYPE_NAME").contains("ZONE");
        return ColumnType.of(zoned ? Family.OTHER : Family.TIMESTAMP, scale, null);
      default:
        return ColumnType.UNKNOWN;
    }
  }

  private @Nullable TableId find(TableName name, @Nullable String ownSchema, String... types)
      throws SQLException {
    List<Name> parts = name.parts();
    String schema = parts.size() == 1 ? ownSchema : spell(parts.get(0));
    return schema == null || parts.size() > 2
        ? null
        : find(schema, spell(parts.get(parts.size() - 1)), types);
  }

  /** Only an instance that ignores letter case answers with a name in another case. */
  private @Nullable TableId find(String schema, String table, String... types) throws SQLException {
    DatabaseMetaData metaData = sql.connection().getMetaData();
    try (ResultSet row = metaData.getTables(null, schema, table, types)) {
      while (row.next()) {
        String foundSchema = row.getString("TABLE_SCHEM");
        String found = row.getString("TABLE_NAME");
        if (schema.equalsIgnoreCase(foundSchema) && table.equalsIgnoreCase(found)) {
          return new TableId(metaData.getUserName(), foundSchema, found, false);
        }
      }
    }
    return null;
  }

  private @Nullable Kind kind(TableId table) throws SQLException {
    return sql.first(new Query(KIND, table.schema(), table.name()), Kind::new);
  }

  /** Only the owner and the administrator are sure to be shown every trigger. */
  private boolean mayHaveTriggers(TableId table, Kind kind) throws SQLException {
    String user = sql.connection().getMetaData().getUserName();
    return kind.triggers
        || !(table.schema().equalsIgnoreCase(user) || "SYSDBA".equalsIgnoreCase(user));
  }

  private static String spell(Name name) {
    return name.quoted() ? name.text() : name.text().toUpperCase(Locale.ROOT);
  }

  /** What sort of table it is. */
  private static final class Kind {
    final boolean transactional;
    final boolean triggers;
    final boolean uniqueExpressions;
    final boolean checksCallRoutines;

    Kind(ResultSet row) throws SQLException {
      int info = row.getInt(1);
      int type = info & ~TEMPORARY;
      boolean mayBeHuge = row.wasNull() || (type >= FIRST_HUGE && type <= LAST_HUGE);
      transactional = !mayBeHuge && (info & TEMPORARY) == 0 && row.getInt(4) > 0;
      triggers = row.getInt(2) > 0;
      uniqueExpressions = row.getInt(3) > 0;
      checksCallRoutines = row.getInt(5) > 0;
    }
  }
}
