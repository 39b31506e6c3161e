package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Rows;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the foreign keys that refer to a table. MariaDB's standard views would open every table of
 * the server for that, and wait for any DDL, so there InnoDB's own list is read.
 */
final class MySqlIncomingKeys {
  /** Each write that depends on InnoDB's list reads all of it, so a longer one is not used. */
  private static final int MAX_SERVER_KEYS = 500;

  /** All keys, those to a table, and those of them that cascade or set null on delete. */
  private static final String COUNT_KEYS =
      "SELECT COUNT(*), SUM(REF_NAME = ?), SUM(REF_NAME = ? AND TYPE & 3 <> 0)"
          + " FROM information_schema.INNODB_SYS_FOREIGN LIMIT 1";

  private static final String KEYS_TO_TABLE =
      " FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_CATALOG = 'def'"
          + " AND UNIQUE_CONSTRAINT_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?";

  /** InnoDB's list encodes any other character. */
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+/\\w+");

  private final QueryRunner sql;
  private final MySqlVersion version;

  MySqlIncomingKeys(QueryRunner sql, MySqlVersion version) {
    this.sql = sql;
    this.version = version;
  }

  /** The facts of a table whose incoming keys are unknown. InnoDB lets one refer to any index. */
  static TableFacts assumeAny(TableFacts facts) {
    return facts
        .with(TableFacts.Mark.CASCADES)
        .withReferenced(column -> column.is(Column.Mark.INDEXED));
  }

  boolean areShownTo(MySqlGrants grants) {
    return version.keepsDictionaryInInnoDb() ? grants.seesEveryForeignKey() : grants.hasProcess();
  }

  /** Adds the marks of the incoming keys to the facts. */
  TableFacts read(TableId table, TableFacts facts) throws SQLException {
    return version.keepsDictionaryInInnoDb()
        ? fromDictionary(table, facts)
        : fromInnoDb(table, facts);
  }

  /** Whether keys' actions fire triggers in this session, as they may if there is no setting. */
  boolean fireTriggers() throws SQLException {
    Query setting = new Query("SHOW SESSION VARIABLES LIKE 'enable_cascade_triggers'");
    return version.hasCascadeTriggers()
        && !"OFF".equals(sql.first(setting, row -> row.getString(2)));
  }

  /** The tables that keys' actions write to when this one is written, of those the user sees. */
  List<TableId> changedWith(TableId table) throws SQLException {
    String text =
        "SELECT DISTINCT CONSTRAINT_SCHEMA, TABLE_NAME"
            + KEYS_TO_TABLE
            + " AND NOT (DELETE_RULE IN ('RESTRICT', 'NO ACTION')"
            + " AND UPDATE_RULE IN ('RESTRICT', 'NO ACTION'))"
            + MySqlDictionary.ALL_ROWS;
    return sql.query(
        new Query(text, table.schema(), table.name()),
        row -> new TableId("", row.getString(1), row.getString(2), false));
  }

  private TableFacts fromDictionary(TableId table, TableFacts facts) throws SQLException {
    List<String> columns = new ArrayList<>();
    List<Query> lookups = new ArrayList<>();
    List<String> rules = new ArrayList<>();
    Rows.each(
        sql,
        new Query(
            "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_NAME, DELETE_RULE"
                + KEYS_TO_TABLE
                + MySqlDictionary.ALL_ROWS,
            table.schema(),
            table.name()),
        row -> {
          rules.add(row.getString(5));
          if ("PRIMARY".equals(row.getString(4))) {
            facts.key().forEach(column -> columns.add(column.name()));
          } else {
            lookups.add(
                new Query(
                    "SELECT REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE"
                        + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND CONSTRAINT_NAME = ?"
                        + " AND REFERENCED_COLUMN_NAME IS NOT NULL"
                        + MySqlDictionary.ALL_ROWS,
                    row.getString(1),
                    row.getString(2),
                    row.getString(3)));
          }
        });
    for (Query lookup : lookups) {
      columns.addAll(sql.query(lookup, row -> row.getString(1)));
    }
    return marked(facts, columns, !Set.of("RESTRICT", "NO ACTION").containsAll(rules));
  }

  private TableFacts fromInnoDb(TableId table, TableFacts facts) throws SQLException {
    String name = table.schema() + "/" + table.name();
    if (!PLAIN_NAME.matcher(name).matches()) {
      return assumeAny(facts);
    }
    Query count = new Query(COUNT_KEYS, name, name);
    int[] counts =
        sql.query(count, row -> new int[] {row.getInt(1), row.getInt(2), row.getInt(3)}).get(0);
    if (counts[0] > MAX_SERVER_KEYS) {
      return assumeAny(facts);
    } else if (counts[1] == 0) {
      return facts;
    }
    Query columns =
        new Query(
            "SELECT c.REF_COL_NAME FROM information_schema.INNODB_SYS_FOREIGN k"
                + " JOIN information_schema.INNODB_SYS_FOREIGN_COLS c ON c.ID = k.ID WHERE k.REF_NAME = ?"
                + MySqlDictionary.ALL_ROWS,
            name);
    return marked(facts, sql.query(columns, row -> row.getString(1)), counts[2] > 0);
  }

  private static TableFacts marked(TableFacts facts, List<String> columns, boolean cascades) {
    // A foreign key keeps the letter case in which it was written.
    Predicate<Column> named = column -> columns.stream().anyMatch(column.name()::equalsIgnoreCase);
    TableFacts marked = facts.withReferenced(named);
    for (Column column : facts.columns()) {
      // The inputs of an indexed generated column count as indexed too.
      if (named.test(column) && column.is(Column.Mark.GENERATED)) {
        marked =
            marked.withReferenced(
                other -> other.is(Column.Mark.INDEXED) && !facts.key().contains(other));
      }
    }
    return cascades ? marked.with(TableFacts.Mark.CASCADES) : marked;
  }
}
