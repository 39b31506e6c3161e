package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.dialect.Rows;
import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogFailures;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.TriggerDraws;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog of PostgreSQL 10 and later, which shows every user everything. */
final class PostgresCatalog implements CatalogSource {
  /** Casts, whose type names are printed in lower case unlike keywords, and clock functions. */
  static final Pattern FIXED =
      Pattern.compile(
          "::(?:\"[^\"]*\"|[a-z0-9_.]+| (?=[a-z]))++"
              + "|\\b(timezone|(clock|statement|transaction)_timestamp)\\b");

  /** Whether trigger {@code g} is the user's. Older servers flag a partition's copy as internal. */
  static final String USERS_TRIGGER =
      "COALESCE((SELECT k.contype FROM pg_catalog.pg_constraint k WHERE k.oid = g.tgconstraint), 't') = 't'";

  /**
   * The foreign keys {@code k} that refer to tables {@code g.tgrelid}. They are found through their
   * triggers, since the catalog has no index on the table that a key refers to.
   */
  static final String INCOMING =
      " pg_catalog.pg_trigger g, LATERAL (SELECT * FROM pg_catalog.pg_constraint"
          + " WHERE oid = g.tgconstraint AND confrelid = g.tgrelid OFFSET 0) k";

  static final String AMONG = " = ANY (CAST(? AS pg_catalog.oid[]))";

  /** The oids of table {@code c} and of its partitions and inheriting tables. */
  private static final String TREE =
      "CASE WHEN c.relhassubclass THEN ARRAY(WITH RECURSIVE tree (oid) AS (SELECT c.oid UNION"
          + " SELECT pg_catalog.unnest(ARRAY(SELECT inhrelid FROM pg_catalog.pg_inherits"
          + " WHERE inhparent = tree.oid)) FROM tree) SELECT oid FROM tree) ELSE ARRAY[c.oid] END";

  private static final String NAMED =
      " WHERE c.oid = CAST(pg_catalog.to_regclass(?) AS pg_catalog.oid)";

  private static final String OWN_VERSION = "c.xmin, ARRAY(" + writers("c.oid") + ")";

  private static final String READ_COMMITTED =
      "pg_catalog.current_setting('transaction_isolation') LIKE 'read %'";

  /** Every transaction that sorts runs this, and an aggregate or a tree would double its time. */
  private static final String RESOLVE = resolving(OWN_VERSION);

  /**
   * The planner takes a table for one row, and so would loop over it, if that is what it last saw.
   */
  private static final String HAS_ROWS = "(c.relpages = 0 OR c.reltuples NOT BETWEEN 0 AND 1)";

  /** For a table whose facts also depend on other objects: its child tables, or domains. */
  private static final String RESOLVE_TREE =
      resolving(
          "(SELECT ROW(pg_catalog.count(*),"
              + " pg_catalog.sum(CAST(CAST(w.xmin AS pg_catalog.text) AS pg_catalog.int8)))"
              + " FROM (SELECT v.xmin FROM pg_catalog.unnest("
              + TREE
              + ") t (id), LATERAL (SELECT xmin FROM pg_catalog.pg_class WHERE oid = t.id UNION ALL "
              + writers("t.id")
              + ") v UNION ALL SELECT xmin FROM "
              + PostgresRowCode.domainChecks(" = c.oid")
              + " d) w)");

  private static final String SAVEPOINT = "SAVEPOINT lockstep_check";

  private static final String ALREADY_ABORTED = "25P02";

  private static final String TABLE =
      "SELECT c.oid, CAST(t.oids AS pg_catalog.text), c.relpersistence = 't'"
          + " OR EXISTS (SELECT FROM pg_catalog.pg_foreign_table WHERE ftrelid = ANY (t.oids)),"
          + " c.relkind NOT IN ('r', 'p', 'f') OR (c.relkind <> 'p' AND pg_catalog.cardinality(t.oids) > 1),"
          + " EXISTS (SELECT FROM pg_catalog.pg_trigger g WHERE g.tgrelid = ANY (t.oids) AND "
          + USERS_TRIGGER
          + ") OR EXISTS (SELECT FROM pg_catalog.pg_rewrite"
          + " WHERE ev_class = ANY (t.oids) AND rulename <> '_RETURN'),"
          + " pg_catalog.row_security_active(c.oid), pg_catalog.has_any_column_privilege(c.oid, 'UPDATE'),"
          + " pg_catalog.has_table_privilege(c.oid, 'UPDATE, DELETE'),"
          + " pg_catalog.has_any_column_privilege(c.oid, 'INSERT')"
          + " AND NOT pg_catalog.has_table_privilege(c.oid, 'INSERT')"
          + " FROM pg_catalog.pg_class c, LATERAL (SELECT "
          + TREE
          + " AS oids OFFSET 0) t"
          + NAMED;

  /** Its one placeholder is the column that counts an index's key columns. */
  private static final String INDEXES =
      "SELECT x.indisprimary, x.indisprimary AND x.indrelid = CAST(? AS pg_catalog.oid)"
          + " AND x.indimmediate AND x.indisvalid AND NOT x.indisexclusion,"
          + " (SELECT attname FROM pg_catalog.pg_attribute"
          + " WHERE attrelid = x.indrelid AND attnum = x.indkey[x.place]),"
          + " pg_catalog.concat_ws(' ', pg_catalog.pg_get_expr(x.indexprs, x.indrelid),"
          + " pg_catalog.pg_get_expr(x.indpred, x.indrelid))"
          + " FROM (SELECT *, pg_catalog.generate_series(0, %s - 1) AS place"
          + " FROM pg_catalog.pg_index WHERE (indisunique OR indisexclusion) AND indrelid"
          + AMONG
          + ") x ORDER BY x.place";

  /** A key to a partition may come from the table above it, and so lead back to the partition. */
  private static final String INCOMING_KEYS =
      "SELECT DISTINCT pg_catalog.unnest(ARRAY(SELECT attname FROM pg_catalog.pg_attribute"
          + " WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey))), k.conrelid"
          + AMONG
          + " OR (SELECT relispartition FROM pg_catalog.pg_class WHERE oid = CAST(? AS pg_catalog.oid)),"
          + " k.confdeltype NOT IN ('a', 'r') FROM"
          + INCOMING
          + " WHERE g.tgrelid"
          + AMONG;

  private final QueryRunner sql;
  private final Dialect dialect;
  private final int majorVersion;
  private final BooleanSupplier autosavesAlways;

  PostgresCatalog(
      QueryRunner sql, Dialect dialect, int majorVersion, BooleanSupplier autosavesAlways) {
    this.autosavesAlways = autosavesAlways;
    this.dialect = dialect;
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
    TableId id = sql.first(new Query(RESOLVE, name.sql()), PostgresCatalog::id);
    return id == null || !needsTree(id)
        ? id
        : sql.first(new Query(RESOLVE_TREE, name.sql()), PostgresCatalog::id);
  }

  private static boolean needsTree(TableId id) {
    return id.viewer().startsWith("t ");
  }

  private static TableId id(ResultSet row) throws SQLException {
    return new TableId(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4));
  }

  /** Above READ COMMITTED the catalog is read in the transaction's snapshot, which may be old. */
  @Override
  public @Nullable TableFacts verify(
      TableName name, TableId id, TableFacts facts, boolean incomingKeys, Snapshot snapshot)
      throws SQLException {
    boolean autoCommit = sql.connection().getAutoCommit();
    String lock = autoCommit ? "" : lock(name);
    boolean fresh = autoCommit || snapshot == Snapshot.UNUSED;
    String check = lock + (needsTree(id) ? RESOLVE_TREE : RESOLVE);
    List<Map.Entry<TableId, Boolean>> found;
    try {
      found =
          sql.queryAfterCommands(
              new Query(
                  fresh ? check : SAVEPOINT + "; " + check + "; RELEASE " + SAVEPOINT, name.sql()),
              row -> Map.entry(id(row), row.getBoolean(5)));
    } catch (SQLException e) {
      if (snapshot == Snapshot.UNUSED || !isOrdinary(e)) {
        // The driver would have gone back, but may set no savepoint for a text that starts with
        // one.
        if (!fresh
            && autosavesAlways.getAsBoolean()
            && dialect.classify(e) != Failure.CONNECTION_LOST) {
          leaveSavepoint();
        }
        throw e;
      } else if (!autoCommit) {
        leaveSavepoint();
      }
      if (!ALREADY_ABORTED.equals(e.getSQLState())) {
        CatalogFailures.warn(dialect.server(), e);
      }
      return null;
    }
    if (found.isEmpty() || !found.get(0).getKey().equals(id)) {
      return null;
    }
    boolean readCommitted = found.get(0).getValue();
    return fresh || readCommitted ? facts : facts.with(TableFacts.Mark.UNVERIFIED);
  }

  /** See {@link ArrayWrites#startGuarded}. A failure is the only way to stop the rest of a text. */
  static @Nullable Query guard(String commands, TableName name, TableId id, boolean first) {
    return needsTree(id)
        ? null
        : new Query(
            commands
                + lock(name)
                + "SELECT CAST(CASE WHEN "
                + viewer(OWN_VERSION)
                + " = ? AND "
                + HAS_ROWS
                + (first ? "" : " AND " + READ_COMMITTED)
                + " THEN '1' ELSE 'Lockstep: the table has changed or is nearly empty, so this batch will be sent again unfused' END AS integer)"
                + " FROM pg_catalog.pg_class c"
                + NAMED
                + "; ",
            id.viewer(),
            name.sql());
  }

  private static String lock(TableName name) {
    return "LOCK TABLE ONLY " + name.sql() + " IN ROW EXCLUSIVE MODE; ";
  }

  /** The savepoint travels with the check, which saves two round trips. */
  @Override
  public boolean guardsVerify() {
    return true;
  }

  private void leaveSavepoint() throws SQLException {
    try {
      sql.execute("ROLLBACK TO " + SAVEPOINT + "; RELEASE " + SAVEPOINT);
    } catch (SQLException e) {
      // Either autosave has gone back already, or the application's statement will say that the
      // transaction had failed before.
      if (!isOrdinary(e)) {
        throw e;
      }
    }
  }

  private boolean isOrdinary(SQLException failure) {
    return dialect.classify(failure) == Failure.ORDINARY;
  }

  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    TableDraft draft = new TableDraft();
    String[] oids =
        sql.first(
            new Query(TABLE, quoted(table)),
            row -> {
              draft.markIf(row.getBoolean(3), TableFacts.Mark.NOT_TRANSACTIONAL);
              draft.markIf(row.getBoolean(4), TableFacts.Mark.VIEW);
              draft.markIf(row.getBoolean(5), TableFacts.Mark.TRIGGERS);
              draft.markIf(row.getBoolean(6), TableFacts.Mark.ROW_SECURITY);
              draft.markIf(!row.getBoolean(7), TableFacts.Mark.CANNOT_LOCK);
              // Without one of these the user cannot take the lock under which facts are verified.
              draft.markIf(
                  (row.getBoolean(7) || row.getBoolean(9)) && !row.getBoolean(8),
                  TableFacts.Mark.UNVERIFIED);
              return new String[] {row.getString(1), row.getString(2)};
            });
    if (oids == null) {
      return null;
    }
    String oid = oids[0];
    String tree = oids[1];
    Set<String> unreadable = readColumns(oid, draft);
    draft.markIf(runsCode(tree), TableFacts.Mark.RUNS_CODE);
    String indexes = INDEXES.replace("%s", majorVersion >= 11 ? "indnkeyatts" : "indnatts");
    List<String> key = readIndexes(new Query(indexes, oid, tree), draft);
    draft.key(key);
    draft.markIf(!Collections.disjoint(unreadable, key), TableFacts.Mark.CANNOT_LOCK);
    Rows.each(
        sql,
        new Query(INCOMING_KEYS, tree, oid, tree),
        row -> {
          markIfPresent(draft, row.getString(1), Column.Mark.REFERENCED);
          draft.markIf(row.getBoolean(2), TableFacts.Mark.SELF_REFERENCE);
          draft.markIf(row.getBoolean(3), TableFacts.Mark.CASCADES);
        });
    return draft.finish();
  }

  @Override
  public Undo undo(TableId table, Snapshot snapshot) throws SQLException {
    PostgresTriggerReach reach = reach(table);
    return reach == null ? Undo.INCOMPLETE : reach.undo();
  }

  @Override
  public TriggerDraws triggerDraws(TableId table) throws SQLException {
    PostgresTriggerReach reach = reach(table);
    return reach == null ? TriggerDraws.READ_LAST : reach.draws();
  }

  private @Nullable PostgresTriggerReach reach(TableId table) throws SQLException {
    Query query =
        new Query("SELECT CAST(pg_catalog.to_regclass(?) AS pg_catalog.oid)", quoted(table));
    String oid =
        table.temporary() ? null : sql.first(query, row -> Objects.toString(row.getString(1), ""));
    return oid == null || oid.isEmpty() ? null : new PostgresTriggerReach(sql).from(oid);
  }

  private boolean runsCode(String tree) throws SQLException {
    String text = "SELECT " + PostgresRowCode.dependsOnOrder(AMONG, majorVersion >= 12);
    return sql.query(withEveryParameter(text, tree), row -> row.getBoolean(1)).get(0);
  }

  static Query withEveryParameter(String text, String value) {
    return new Query(
        text, text.chars().filter(c -> c == '?').mapToObj(c -> value).toArray(String[]::new));
  }

  /** Returns the columns that the user may not read. */
  private Set<String> readColumns(String oid, TableDraft draft) throws SQLException {
    Set<String> unreadable = new HashSet<>();
    Rows.each(
        sql,
        new Query(columnsQuery(), oid),
        row -> {
          String name = row.getString("attname");
          String expression = row.getString("expression");
          draft.add(name, Identifiers.quote(name), PostgresTypes.of(row));
          if (row.getBoolean("is_generated")) {
            draft.generated(name, expression);
          } else {
            draft.markIf(row.getBoolean("is_identity"), name, Column.Mark.DRAWS_VALUE);
            draft.markIf(row.getBoolean("is_identity"), name, Column.Mark.PINNABLE);
            draft.defaultsTo(name, expression, FIXED);
          }
          if (!row.getBoolean("readable")) {
            unreadable.add(name);
          }
        });
    return unreadable;
  }

  /** Each subquery is fenced with OFFSET, or the planner may prefer to scan a whole catalog. */
  private String columnsQuery() {
    boolean since12 = majorVersion >= 12;
    return "SELECT a.attname, y.typname AS type_name, y.modifier,"
        + " (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = y.typnamespace) AS type_schema,"
        + " pg_catalog.format_type(y.oid, y.modifier) AS type_sql,"
        + " CAST(l.collnamespace AS pg_catalog.regnamespace) || '.' || pg_catalog.quote_ident(l.collname) AS collation_sql, "
        + (since12 ? "l.collisdeterministic" : "TRUE")
        + " AS deterministic, "
        + (since12 ? "a.attgenerated <> ''" : "FALSE")
        + " AS is_generated, a.attidentity <> '' AS is_identity,"
        + " COALESCE((SELECT pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef"
        + " WHERE adrelid = a.attrelid AND adnum = a.attnum),"
        + " (SELECT typdefault FROM pg_catalog.pg_type WHERE oid = a.atttypid)) AS expression,"
        + " pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT') AS readable"
        + " FROM pg_catalog.pg_attribute a CROSS JOIN LATERAL (WITH RECURSIVE typed AS ("
        + "SELECT oid, typname, typnamespace, typbasetype, typtypmod, a.atttypmod AS modifier"
        + " FROM pg_catalog.pg_type WHERE oid = a.atttypid UNION ALL"
        + " SELECT b.oid, b.typname, b.typnamespace, b.typbasetype, b.typtypmod, typed.typtypmod"
        + " FROM typed, LATERAL (SELECT oid, typname, typnamespace, typbasetype, typtypmod"
        + " FROM pg_catalog.pg_type WHERE oid = typed.typbasetype OFFSET 0) b)"
        + " SELECT * FROM typed WHERE typbasetype = 0) y"
        + " LEFT JOIN LATERAL (SELECT * FROM pg_catalog.pg_collation WHERE oid = a.attcollation OFFSET 0) l ON TRUE"
        + " WHERE a.attrelid = CAST(? AS pg_catalog.oid) AND a.attnum > 0 AND NOT a.attisdropped"
        + " ORDER BY a.attnum";
  }

  /** Returns the primary key. */
  private List<String> readIndexes(Query indexes, TableDraft draft) throws SQLException {
    List<String> key = new ArrayList<>();
    Rows.each(
        sql,
        indexes,
        row -> {
          String column = row.getString(3);
          String expressions = row.getString(4);
          draft.markIf(!row.getBoolean(1), TableFacts.Mark.SECOND_UNIQUE);
          if (row.getBoolean(2)) {
            key.add(column);
          }
          markIfPresent(draft, column, Column.Mark.UNIQUE);
          if (!expressions.isEmpty()) {
            draft.markInputs(expressions, Column.Mark.UNIQUE);
          }
        });
    return key;
  }

  /** An inheriting table may have more columns, and an index on an expression names none. */
  private static void markIfPresent(TableDraft draft, String column, Column.Mark mark) {
    draft.markIf(draft.has(column), column, mark);
  }

  private boolean isThisDatabase(Name database) throws SQLException {
    String spelt = database.quoted() ? database.text() : database.text().toLowerCase(Locale.ROOT);
    return spelt.equals(sql.connection().getCatalog());
  }

  /** The query for a table's id, given the terms of its version. */
  private static String resolving(String version) {
    return "SELECT "
        + viewer(version)
        + ", (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = c.relnamespace), c.relname,"
        + " c.relpersistence = 't', "
        + READ_COMMITTED
        + " FROM pg_catalog.pg_class c"
        + NAMED;
  }

  private static String viewer(String version) {
    return "pg_catalog.concat_ws(' ', c.relhassubclass OR "
        + PostgresRowCode.MAY_HAVE_DOMAINS
        + ", CURRENT_USER, c.oid, "
        + version
        + ")";
  }

  /**
   * DDL that bears on the facts rewrites the table's own row, or changes which of these there are.
   */
  private static String writers(String oid) {
    return Stream.of(
            "pg_index WHERE indrelid",
            "pg_trigger WHERE tgrelid",
            "pg_rewrite WHERE ev_class",
            "pg_attrdef WHERE adrelid")
        .map(rows -> "SELECT xmin FROM pg_catalog." + rows + " = " + oid)
        .collect(Collectors.joining(" UNION ALL "));
  }

  private static String quoted(TableId table) {
    return Identifiers.quote(table.schema()) + "." + Identifiers.quote(table.name());
  }
}
