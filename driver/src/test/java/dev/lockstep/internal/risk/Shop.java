package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Repeatability;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Feeds an analysis with transactions on a shop's tables, with no database. A statement may start
 * with {@code none:} if it finds no row, {@code exists:} if it is an existence check, {@code +} if
 * it is in the batch of the one before, {@code sorted:} if Lockstep orders its batch, and {@code @}
 * if it starts another transactional call.
 */
final class Shop {
  final Analysis analysis = new Analysis();

  String server = "shop";
  boolean innoDb = true;
  boolean repeatableRead = true;

  private final Settings settings;

  Shop(String... lines) throws SettingsException {
    Map<String, String> given = new HashMap<>();
    for (String line : lines) {
      String[] parts = line.split("=", 2);
      given.put("lockstep." + parts[0], parts[1]);
    }
    settings = Settings.load(given, Map.of());
  }

  Shop commit(String... statements) {
    analysis.add(record(statements), true);
    return this;
  }

  Shop rollBack(String... statements) {
    analysis.add(record(statements), false);
    return this;
  }

  /** Each as its id and its outcome. */
  List<String> risks() {
    return analysis.risks().stream().map(risk -> risk.id + " " + risk.outcome).toList();
  }

  private Recording record(String... statements) {
    Recording recording = new Recording(server, settings, innoDb);
    recording.locksGaps = innoDb && repeatableRead;
    define(recording, "item", List.of(), "id", "sku!", "shelf*", "n", "price");
    define(recording, "orders", List.of(), "id", "n");
    define(
        recording,
        "line",
        List.of(refers("order_id", "orders"), refers("item_id", "item")),
        "id",
        "order_id*",
        "item_id*",
        "n");
    define(recording, "payment", List.of(), "id", "order_id*", "n");
    define(recording, "stock", List.of(), "id", "tenant_id!", "code!", "product_id", "n");
    define(recording, "post", List.of(refers("reply_to", "post")), "id", "reply_to*", "n");
    define(recording, "mutex", List.of(), "id");
    recording
        .tables
        .values()
        .removeIf(
            table -> Stream.of(statements).noneMatch(sql -> sql.contains(" " + table.name + " ")));
    int call = 0;
    int invocation = 0;
    for (String statement : statements) {
      call += statement.startsWith("+") ? 0 : 1;
      invocation += statement.startsWith("@") ? 1 : 0;
      String sql = statement.replaceFirst("^[+@]?(none:|sorted:|exists:)?", "");
      BoundStatement bound =
          new Entry(sql, Script.of(sql, MySqlSyntax.of(true, false)), null).statement(0);
      Shape shape = bound.shape();
      TableName named = shape.namedRows().table;
      Step step =
          new Step(
              shape,
              bound,
              named == null ? null : recording.table(named.simpleName()),
              new Caller("Shop.java", "com.shop.Till.pay", invocation),
              call);
      step.foundNothing = statement.contains("none:");
      step.checksExistence = statement.contains("exists:");
      step.ordered = statement.contains("sorted:");
      step.lockedExplicitly = shape.locksExplicitly() && !step.foundNothing;
      step.refusal = Repeatability.unconfirmed(shape);
      recording.add(step);
    }
    return recording;
  }

  /**
   * The first column is the key. One that ends in {@code !} is unique, and in {@code *} indexed.
   */
  private void define(Recording recording, String name, List<ForeignKey> keys, String... names) {
    List<Column> columns = new ArrayList<>();
    for (String column : names) {
      Set<Column.Mark> marks =
          column.endsWith("!")
              ? Set.of(Column.Mark.UNIQUE)
              : column.endsWith("*") ? Set.of(Column.Mark.INDEXED) : Set.of();
      columns.add(new Column(column.replaceAll("[!*]", ""), column, ColumnType.UNKNOWN, marks));
    }
    recording.tables.put(
        name,
        new Table(
            name,
            new TableFacts(columns, columns.subList(0, 1), Set.of()),
            keys,
            settings.table(null, name)));
  }

  private static ForeignKey refers(String column, String parent) {
    return new ForeignKey(List.of(column), parent, List.of("id"));
  }
}
