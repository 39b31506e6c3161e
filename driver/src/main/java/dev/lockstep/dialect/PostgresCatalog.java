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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The catalog of PostgreSQL 11 and later, which shows every user everything. */
final class PostgresCatalog implements CatalogSource {
  private static final String CLASSES =
      " pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace";

  /** The table as {@code target}; with its partitions and heirs as {@code tree}. */
  private static final String WITH_TREE =
      "WITH RECURSIVE target AS (SELECT c.oid, c.relkind, c.relpersistence, c.relnamespace FROM"
          + CLASSES
          + " WHERE n.nspname = CAST(? AS pg_catalog.name)"
          + " AND c.relname = CAST(? AS pg_catalog.name)),"
          + " tree (oid) AS (SELECT oid FROM target UNION SELECT i.inhrelid"
          + " FROM pg_catalog.pg_inherits i JOIN tree ON i.inhparent = tree.oid)";

  /** Adds its ancestors, whose foreign keys bind it too, as {@code kin}. */
  private static final String WITH_KIN =
      WITH_TREE
          + ", kin (oid) AS (SELECT oid FROM tree UNION SELECT i.inhparent"
          + " FROM pg_catalog.pg_inherits i JOIN kin ON i.inhrelid = kin.oid)";

  /** Adds the tables that foreign keys' actions write to, as {@code reach}. */
  private static final String WITH_REACH =
      WITH_TREE
          + ", reach (oid) AS (SELECT oid FROM tree UNION SELECT k.conrelid"
          + " FROM pg_catalog.pg_constraint k JOIN reach ON k.confrelid = reach.oid"
          + " WHERE k.confdeltype NOT IN ('a', 'r') OR k.confupdtype NOT IN ('a', 'r'))";

  private static final String KEEPS_WRITES =
      " (t.relpersistence = 't' OR EXISTS (SELECT FROM pg_catalog.pg_class c"
          + " WHERE c.oid = ANY (ARRAY(SELECT oid FROM tree)) AND c.relkind = 'f'))";

  private static final String TABLE =
      WITH_TREE
          + " SELECT"
          + KEEPS_WRITES
          + ", t.relkind NOT IN ('r', 'p', 'f')"
          + " OR (t.relkind <> 'p' AND EXISTS (SELECT FROM tree WHERE oid <> t.oid)),"
          + triggersIn("tree")
          + ", pg_catalog.row_security_active(t.oid),"
          + " pg_catalog.has_any_column_privilege(t.oid, 'UPDATE') FROM target t";

  private static final String UNDO =
      WITH_REACH
          + " SELECT"
          + KEEPS_WRITES
          + ", t.relkind NOT IN ('r', 'p') OR"
          + triggersIn("reach")
          + ", EXISTS (SELECT FROM pg_catalog.pg_foreign_table f"
          + " JOIN pg_catalog.pg_class c ON c.oid = f.ftrelid"
          + " WHERE c.relnamespace = t.relnamespace) FROM target t";

  private static final String INDEXES =
      WITH_TREE
          + " SELECT x.indisprimary, x.indisprimary AND x.indrelid = (SELECT oid FROM target)"
          + " AND x.indimmediate AND x.indisvalid AND NOT x.indisexclusion, a.attname,"
          + " pg_catalog.concat_ws(' ', pg_catalog.pg_get_expr(x.indexprs, x.indrelid),"
          + " pg_catalog.pg_get_expr(x.indpred, x.indrelid))"
          + " FROM pg_catalog.pg_index x"
          + " CROSS JOIN pg_catalog.generate_series(0, x.indnkeyatts - 1) AS s (place)"
          + " LEFT JOIN pg_catalog.pg_attribute a"
          + " ON a.attrelid = x.indrelid AND a.attnum = x.indkey[s.place]"
          + " WHERE x.indrelid = ANY (ARRAY(SELECT oid FROM tree))"
          + " AND (x.indisunique OR x.indisexclusion) ORDER BY s.place";

  private static final String INCOMING_KEYS =
      WITH_KIN
          + " SELECT DISTINCT a.attname, k.conrelid IN (SELECT oid FROM kin),"
          + " k.confdeltype NOT IN ('a', 'r') FROM pg_catalog.pg_constraint k"
          + " JOIN pg_catalog.pg_attribute a"
          + " ON a.attrelid = k.confrelid AND a.attnum = ANY (k.confkey)"
          + " WHERE k.confrelid = ANY (ARRAY(SELECT oid FROM kin))";

  private final OwnSql sql;
  private final int majorVersion;

  PostgresCatalog(OwnSql sql, int majorVersion) {
    this.sql = sql;
    this.majorVersion = majorVersion;
  }

  @Override
  public @Nullable TableId resolve(TableName name) throws SQLException {
    List<Name> parts = name.parts();
    // For another database, to_regclass would raise an error.
    if (parts.size() == 3 && !isThisDatabase(parts.get(0))) {
      return null;
    }
    // With the oid in the id, a table that was dropped and made again makes cached facts miss.
    return sql.first(
        new Query(
            "SELECT CURRENT_USER, c.oid, n.nspname, c.relname, c.relpersistence = 't' FROM"
                + CLASSES
                + " WHERE c.oid = CAST(pg_catalog.to_regclass(?) AS pg_catalog.oid)",
            name.sql()),
        row ->
            new TableId(
                row.getString(1) + " " + row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getBoolean(5)));
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    if (majorVersion < 11) {
      return null;
    }
    TableDraft draft = new TableDraft();
    Rows.each(
        sql,
        about(table, TABLE),
        row -> {
          draft.markIf(row.getBoolean(1), TableFacts.Mark.NOT_TRANSACTIONAL);
          draft.markIf(row.getBoolean(2), TableFacts.Mark.VIEW);
          draft.markIf(row.getBoolean(3), TableFacts.Mark.TRIGGERS);
          draft.markIf(row.getBoolean(4), TableFacts.Mark.ROW_SECURITY);
          draft.markIf(!row.getBoolean(5), TableFacts.Mark.CANNOT_LOCK);
        });
    Set<String> unreadable = readColumns(table, draft);
    readIndexes(table, draft);
    draft.markIf(!Collections.disjoint(unreadable, draft.key()), TableFacts.Mark.CANNOT_LOCK);
    Rows.each(
        sql,
        about(table, INCOMING_KEYS),
        row -> {
          markOwn(draft, row.getString(1), Column.Mark.REFERENCED);
          draft.markIf(row.getBoolean(2), TableFacts.Mark.SELF_REFERENCE);
          draft.markIf(row.getBoolean(3), TableFacts.Mark.CASCADES);
        });
    return draft.finish();
  }

  @Override
  public Undo undo(TableId table) throws SQLException {
    Undo undo =
        sql.first(
            about(table, UNDO),
            row -> {
              boolean indirect = row.getBoolean(2);
              if (row.getBoolean(1) || (indirect && row.getBoolean(3))) {
                return Undo.INCOMPLETE;
              }
              return indirect ? Undo.INDIRECT : Undo.PLAIN;
            });
    return undo == null ? Undo.INCOMPLETE : undo;
  }

  /** Returns the columns that the user may not read. */
  private Set<String> readColumns(TableId table, TableDraft draft) throws SQLException {
    Set<String> unreadable = new HashSet<>();
    Rows.each(
        sql,
        about(table, columnsQuery()),
        row -> {
          String name = row.getString("attname");
          String expression = row.getString("expression");
          draft.add(name, Identifiers.quote(name), PostgresTypes.of(row));
          if (row.getBoolean("is_generated")) {
            draft.generated(name, expression);
          } else if (row.getBoolean("is_identity") || Expressions.drawsValue(expression)) {
            draft.mark(name, Column.Mark.DRAWS_VALUE);
          }
          if (!row.getBoolean("readable")) {
            unreadable.add(name);
          }
        });
    return unreadable;
  }

  private String columnsQuery() {
    boolean since12 = majorVersion >= 12;
    return WITH_TREE
        + ", typed (attnum, type, modifier) AS (SELECT attnum, atttypid, atttypmod"
        + " FROM pg_catalog.pg_attribute WHERE attrelid = (SELECT oid FROM target)"
        + " AND attnum > 0 AND NOT attisdropped"
        + " UNION ALL SELECT attnum, y.typbasetype, y.typtypmod FROM typed"
        + " JOIN pg_catalog.pg_type y ON y.oid = typed.type WHERE y.typtype = 'd')"
        + " SELECT a.attname, yn.nspname AS type_schema, y.typname AS type_name, typed.modifier,"
        + " pg_catalog.format_type(y.oid, typed.modifier) AS type_sql,"
        + " pg_catalog.quote_ident(ln.nspname) || '.' || pg_catalog.quote_ident(l.collname)"
        + " AS collation_sql, "
        + (since12 ? "l.collisdeterministic" : "TRUE")
        + " AS deterministic, "
        + (since12 ? "a.attgenerated <> ''" : "FALSE")
        + " AS is_generated, a.attidentity <> '' AS is_identity,"
        + " COALESCE(pg_catalog.pg_get_expr(d.adbin, d.adrelid), declared.typdefault)"
        + " AS expression,"
        + " pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT') AS readable"
        + " FROM typed JOIN pg_catalog.pg_attribute a"
        + " ON a.attrelid = (SELECT oid FROM target) AND a.attnum = typed.attnum"
        + " JOIN pg_catalog.pg_type declared ON declared.oid = a.atttypid"
        + " JOIN pg_catalog.pg_type y ON y.oid = typed.type AND y.typtype <> 'd'"
        + " JOIN pg_catalog.pg_namespace yn ON yn.oid = y.typnamespace"
        + " LEFT JOIN pg_catalog.pg_collation l ON l.oid = a.attcollation"
        + " LEFT JOIN pg_catalog.pg_namespace ln ON ln.oid = l.collnamespace"
        + " LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum"
        + " ORDER BY a.attnum";
  }

  private void readIndexes(TableId table, TableDraft draft) throws SQLException {
    List<String> key = new ArrayList<>();
    Rows.each(
        sql,
        about(table, INDEXES),
        row -> {
          String column = row.getString(3);
          String expressions = row.getString(4);
          draft.markIf(!row.getBoolean(1), TableFacts.Mark.SECOND_UNIQUE);
          if (row.getBoolean(2)) {
            key.add(column);
          }
          if (column != null) {
            markOwn(draft, column, Column.Mark.UNIQUE);
          }
          if (!expressions.isEmpty()) {
            draft.markInputs(expressions, Column.Mark.UNIQUE);
          }
        });
    draft.key(key);
  }

  /** An heir may have columns that the table has not. */
  private static void markOwn(TableDraft draft, String column, Column.Mark mark) {
    draft.markIf(draft.columns().contains(column), column, mark);
  }

  private boolean isThisDatabase(Name database) throws SQLException {
    String spelt = database.quoted() ? database.text() : database.text().toLowerCase(Locale.ROOT);
    return spelt.equals(sql.connection().getCatalog());
  }

  /**
   * Whether any of these tables has a rule, or a trigger that is not there to enforce a key. The
   * internal flag cannot tell: older servers also set it on a partition's copy of a user's trigger.
   */
  private static String triggersIn(String tables) {
    String anyOfThem = " = ANY (ARRAY(SELECT oid FROM " + tables + "))";
    return " (EXISTS (SELECT FROM pg_catalog.pg_trigger g WHERE g.tgrelid"
        + anyOfThem
        + " AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint k"
        + " WHERE k.oid = g.tgconstraint AND k.contype <> 't'))"
        + " OR EXISTS (SELECT FROM pg_catalog.pg_rewrite w WHERE w.ev_class"
        + anyOfThem
        + " AND w.rulename <> '_RETURN'))";
  }

  private static Query about(TableId table, String query) {
    return new Query(query, table.schema(), table.name());
  }
}
