package dev.lockstep.internal.dialect.postgresql;

import static dev.lockstep.internal.dialect.postgresql.PostgresCatalog.AMONG;

import dev.lockstep.internal.dialect.Rows;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.TriggerDraws;
import dev.lockstep.internal.schema.Undo;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Follows a write to all that it may set off: partitions, foreign keys' actions, triggers, rules,
 * defaults, checks, domains and indexes, and the functions and tables that their code names.
 *
 * <p>Code is not parsed. Each of its words, in strings too, is taken for a name, which can only
 * find too much.
 */
final class PostgresTriggerReach {
  /** Past this many words, a write is taken to reach anything. */
  private static final int MAX_WORDS = 10_000;

  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*");
  private static final Pattern QUOTED = Pattern.compile("\"(?=((?:[^\"]|\"\"){1,63})\")");

  /** Built-in ways to an effect that no rollback undoes. */
  private static final Pattern LASTING =
      Pattern.compile(
          "(?i)\\b(setval|pg_(try_)?advisory_(un)?lock\\w*|lo_export|pg_logical_emit_message"
              + "|pg_(cancel|terminate)_backend)\"?\\s*\\(|\\bcopy\\b[^;]*\\bto\\s+(program\\b|')");

  private static final Pattern BUILDS_SQL = Pattern.compile("(?i)\\bexecute\\b");

  private static final Pattern READS_LAST_DRAW = Pattern.compile("(?i)\\b(currval|lastval)\\b");

  /** {@code 'INSERT'} is what a trigger compares its operation with. */
  private static final Pattern CODE_DRAWS =
      Pattern.compile("(?i)\\b(nextval|insert(?!')|merge|copy|default)\\b");

  /** A trigger's definition draws in its condition, or through a function in C. */
  private static final Pattern TRIGGER_DRAWS = Pattern.compile("(?i)\\b(nextval|autoinc)\\b");

  /** Whether function {@code p} in language {@code l} may act outside the transaction. */
  private static final String ESCAPES =
      "(NOT l.lanpltrusted AND l.lanname <> 'internal' AND (p.provolatile = 'v'"
          + " OR p.prorettype = CAST('pg_catalog.trigger' AS pg_catalog.regtype)) AND COALESCE(p.probin, '')"
          + " !~ '/(uuid-ossp|pgcrypto|moddatetime|autoinc|insert_username|refint|tcn|lo|pg_trgm"
          + "|pg_stat_statements|temporal_tables|postgis.*|timescaledb.*)$')";

  private static final String FUNCTIONS =
      " FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang"
          + " WHERE p.pronamespace <> CAST('pg_catalog' AS pg_catalog.regnamespace)";

  private static final String NAMED = " = ANY (CAST(? AS pg_catalog.name[]))";

  private static final String OF_TABLES =
      "SELECT 'table', CAST(inhrelid AS pg_catalog.text) FROM pg_catalog.pg_inherits WHERE inhparent"
          + AMONG
          + " UNION ALL SELECT 'table', CAST(k.conrelid AS pg_catalog.text) FROM"
          + PostgresCatalog.INCOMING
          + " WHERE (k.confdeltype NOT IN ('a', 'r') OR k.confupdtype NOT IN ('a', 'r')) AND g.tgrelid"
          + AMONG
          + " UNION ALL SELECT 'outside', '' FROM pg_catalog.pg_foreign_table WHERE ftrelid"
          + AMONG
          + " UNION ALL SELECT 'trigger', pg_catalog.pg_get_triggerdef(g.oid) FROM pg_catalog.pg_trigger g"
          + " WHERE g.tgenabled <> 'D' AND "
          + PostgresCatalog.USERS_TRIGGER
          + " AND g.tgrelid"
          + AMONG
          + " UNION ALL SELECT 'rule', pg_catalog.pg_get_ruledef(oid) FROM pg_catalog.pg_rewrite WHERE ev_class"
          + AMONG
          + " UNION ALL SELECT 'expression', pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE adrelid"
          + AMONG
          + " UNION ALL SELECT 'expression', pg_catalog.pg_get_constraintdef(oid) FROM pg_catalog.pg_constraint"
          + " WHERE contype = 'c' AND conrelid"
          + AMONG
          + " UNION ALL SELECT 'expression', pg_catalog.pg_get_constraintdef(oid) FROM "
          + PostgresRowCode.domainChecks(AMONG)
          + " d UNION ALL SELECT 'expression', pg_catalog.concat_ws(' ', pg_catalog.pg_get_expr(indexprs, indrelid),"
          + " pg_catalog.pg_get_expr(indpred, indrelid)) FROM pg_catalog.pg_index WHERE indrelid"
          + AMONG;

  private static final String OF_WORDS =
      "SELECT 'table', CAST(c.oid AS pg_catalog.text) FROM pg_catalog.pg_class c"
          + " WHERE c.relkind IN ('r', 'p', 'v', 'f') AND c.relname"
          + NAMED
          + " AND (pg_catalog.pg_table_is_visible(c.oid) OR "
          + inNamedSchema("c.relnamespace")
          + ") UNION ALL SELECT CASE WHEN "
          + ESCAPES
          + " THEN 'outside' WHEN l.lanname IN ('sql', 'plpgsql') THEN 'function'"
          + " WHEN l.lanpltrusted THEN 'script' ELSE 'expression' END,"
          + " CASE WHEN l.lanpltrusted THEN pg_catalog.pg_get_functiondef(p.oid) ELSE '' END"
          + FUNCTIONS
          + " AND p.proname"
          + NAMED
          + " AND (pg_catalog.pg_function_is_visible(p.oid) OR "
          + inNamedSchema("p.pronamespace")
          + ")";

  private static final String ANY_WAY_OUT =
      "SELECT 'outside', '' WHERE EXISTS (SELECT FROM pg_catalog.pg_foreign_table) OR EXISTS (SELECT"
          + FUNCTIONS
          + " AND "
          + ESCAPES
          + ")";

  private final QueryRunner sql;
  private final Set<String> tables = new HashSet<>();
  private final Set<String> words = new HashSet<>();
  private Undo undo = Undo.PLAIN;
  private boolean buildsSql;
  private boolean draws;
  private boolean readsLastDraw;

  PostgresTriggerReach(QueryRunner sql) {
    this.sql = sql;
  }

  /** Follows a write to the table with this oid. */
  PostgresTriggerReach from(String oid) throws SQLException {
    tables.add(oid);
    int tablesRead = 0;
    int wordsRead = 0;
    while (undo != Undo.INCOMPLETE && (tablesRead < tables.size() || wordsRead < words.size())) {
      if (tablesRead < tables.size()) {
        tablesRead = tables.size();
        read(OF_TABLES, tables);
      } else {
        wordsRead = words.size();
        read(OF_WORDS, words);
      }
    }
    // SQL that is put together as it runs may name anything that the database has.
    if (buildsSql) {
      read(ANY_WAY_OUT, Set.of());
    }
    return this;
  }

  /** How completely a rollback undoes the write. */
  Undo undo() {
    return undo;
  }

  TriggerDraws draws() {
    if (readsLastDraw || undo == Undo.INCOMPLETE) {
      return TriggerDraws.READ_LAST;
    }
    return draws || buildsSql ? TriggerDraws.DRAW : TriggerDraws.NONE;
  }

  /** Runs a query whose every parameter is this array, and takes in what it finds. */
  private void read(String text, Set<String> values) throws SQLException {
    String array =
        values.stream()
            .map(value -> '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
            .collect(Collectors.joining(",", "{", "}"));
    Query query = PostgresCatalog.withEveryParameter(text, array);
    Rows.each(sql, query, row -> found(row.getString(1), row.getString(2)));
  }

  private void found(String kind, String text) {
    if (kind.equals("table")) {
      tables.add(text);
      return;
    }
    WORD.matcher(text).results().forEach(word -> words.add(word.group().toLowerCase(Locale.ROOT)));
    QUOTED.matcher(text).results().forEach(name -> words.add(name.group(1).replace("\"\"", "\"")));
    buildsSql |=
        kind.equals("script") || (kind.equals("function") && BUILDS_SQL.matcher(text).find());
    readsLastDraw |= READS_LAST_DRAW.matcher(text).find();
    draws |=
        kind.equals("rule")
            || (kind.equals("trigger") && TRIGGER_DRAWS.matcher(text).find())
            || (kind.equals("function") && CODE_DRAWS.matcher(text).find());
    if (kind.equals("outside") || LASTING.matcher(text).find() || words.size() > MAX_WORDS) {
      undo = Undo.INCOMPLETE;
    } else if (!kind.equals("expression")) {
      undo = undo.worst(Undo.INDIRECT);
    }
  }

  private static String inNamedSchema(String namespace) {
    return "(SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = " + namespace + ")" + NAMED;
  }
}
