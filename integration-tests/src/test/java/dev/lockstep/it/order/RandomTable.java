package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.POSTGRESQL;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.h2.api.Trigger;

/** A table with a random key type and random reasons for the order of its writes to matter. */
final class RandomTable {
  /** Keys from here up have no row. */
  static final int ROWS = 12;

  enum KeyType {
    INTEGER,
    DECIMAL,
    TEXT,
    CASELESS,
    PADDED,
    DATE,
    COMPOSITE
  }

  final String name;
  final Target target;
  final boolean selfReference;
  private final KeyType keyType;
  private final boolean unique;
  private final boolean cascades;
  private final boolean trigger;
  private final boolean child;

  RandomTable(String name, Target target, Random random) {
    this.name = name;
    this.target = target;
    selfReference = random.nextInt(5) == 0;
    keyType =
        selfReference ? KeyType.INTEGER : KeyType.values()[random.nextInt(KeyType.values().length)];
    unique = random.nextInt(3) == 0;
    cascades = random.nextBoolean();
    trigger = random.nextInt(6) == 0;
    child = keyType == KeyType.INTEGER && random.nextBoolean();
  }

  /** Makes what the tables of one database share. */
  static void prepare(Database db) throws SQLException {
    db.run(
        "CREATE TABLE trail (id INT PRIMARY KEY, digest BIGINT)",
        "INSERT INTO trail VALUES (1, 0), (2, 0)");
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
          "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
              + note("OLD.u")
              + "; RETURN NULL; END $$");
    }
  }

  List<String> ddl() {
    List<String> ddl = new ArrayList<>();
    ddl.add(
        "CREATE TABLE %s (%s, n INT NOT NULL CHECK (n >= 0), v INT, u INT%s, parent INT, PRIMARY KEY (%s)%s)"
            .formatted(
                name,
                keyDefinition(),
                unique ? " UNIQUE" : "",
                String.join(", ", keyColumns()),
                selfReference
                    ? ", FOREIGN KEY (parent) REFERENCES "
                        + name
                        + " (id)"
                        + (cascades ? " ON DELETE CASCADE" : "")
                    : ""));
    if (child) {
      ddl.add(
          "CREATE TABLE %s_child (id INT, FOREIGN KEY (id) REFERENCES %s (id))"
              .formatted(name, name));
    }
    if (trigger) {
      ddl.addAll(triggers());
    }
    return ddl;
  }

  /** DDL that makes the order of writes matter from now on, unless it did in that way already. */
  List<String> change(Random random) {
    if (!trigger && (unique || random.nextBoolean())) {
      return triggers();
    }
    return List.of("CREATE UNIQUE INDEX %s_u ON %s (u)".formatted(name, name));
  }

  private List<String> triggers() {
    List<String> ddl = new ArrayList<>();
    for (String event : List.of("UPDATE", "DELETE")) {
      String action =
          switch (target) {
            case POSTGRESQL -> "EXECUTE FUNCTION note()";
            case H2 -> "CALL '" + Note.class.getName() + "'";
            default -> note("OLD.u");
          };
      ddl.add(
          "CREATE TRIGGER %s_%s AFTER %s ON %s FOR EACH ROW %s"
              .formatted(name, event, event, name, action));
    }
    return ddl;
  }

  void drop(Connection admin) throws SQLException {
    Sql.run(admin, "DROP TABLE IF EXISTS " + name + "_child", "DROP TABLE " + name);
  }

  /** Puts the rows as they are at the start of every case. */
  void reset(Connection admin) throws SQLException {
    if (child) {
      Sql.run(admin, "DELETE FROM " + name + "_child");
    }
    if (selfReference) {
      Sql.run(admin, "UPDATE " + name + " SET parent = NULL");
    }
    String rows =
        Items.join(
            ROWS,
            ",",
            i ->
                "(%s, 5, 0, %d, %s)"
                    .formatted(
                        key(i - 1, 0).stream()
                            .map(RandomTable::literal)
                            .collect(Collectors.joining(",")),
                        i - 1,
                        selfReference && i % 3 == 0 ? String.valueOf(i - 2) : "NULL"));
    Sql.run(
        admin,
        "DELETE FROM " + name,
        "INSERT INTO " + name + " VALUES " + rows,
        "UPDATE trail SET digest = 0");
    if (child) {
      Sql.run(admin, "INSERT INTO " + name + "_child VALUES (4)");
    }
  }

  List<String> rows(Connection admin) throws SQLException {
    List<String> rows = new ArrayList<>(Sql.strings(admin, "SELECT * FROM " + name));
    rows.addAll(Sql.strings(admin, "SELECT * FROM trail"));
    Collections.sort(rows);
    return rows;
  }

  List<String> keyColumns() {
    return keyType == KeyType.COMPOSITE ? List.of("id", "part") : List.of("id");
  }

  /** One of several spellings of a key. Whether they name one row is for the database to say. */
  List<Object> key(int index, int spelling) {
    String text = "k" + (char) ('a' + index);
    return switch (keyType) {
      case INTEGER ->
          List.of(
              List.<Object>of(index, (long) index, (short) index, BigDecimal.valueOf(index))
                  .get(spelling));
      case DECIMAL -> List.of(BigDecimal.valueOf(index * 5L, 1).setScale(1 + spelling % 3));
      case TEXT, CASELESS, PADDED ->
          List.of(List.of(text, text, text.toUpperCase(Locale.ROOT), text + " ").get(spelling));
      case DATE -> {
        LocalDate day = LocalDate.of(2024, 2, 20).plusDays(index);
        yield List.of(spelling % 2 == 0 ? day : java.sql.Date.valueOf(day));
      }
      case COMPOSITE -> List.of(index % 3, (spelling == 3 ? "P" : "p") + index / 3);
    };
  }

  static String literal(Object value) {
    if (value == null || value instanceof Number) {
      return String.valueOf(value);
    }
    return (value instanceof String ? "'" : "DATE '") + value + "'";
  }

  private String keyDefinition() {
    return switch (keyType) {
      case INTEGER -> "id INT";
      case DECIMAL -> "id DECIMAL(6, 2)";
      case TEXT -> "id VARCHAR(8)" + (target.isInnoDb() ? " COLLATE utf8mb4_bin" : "");
      case CASELESS ->
          switch (target) {
            case POSTGRESQL -> "id VARCHAR(8) COLLATE caseless";
            case H2 -> "id VARCHAR_IGNORECASE(8)";
            default -> "id VARCHAR(8) COLLATE utf8mb4_general_ci";
          };
      case PADDED -> "id CHAR(4)";
      case DATE -> "id DATE";
      case COMPOSITE -> "id INT, part VARCHAR(8)";
    };
  }

  /** Leaves a number that depends on the order in which rows were written. */
  private static String note(String value) {
    return "UPDATE trail SET digest = MOD(digest * 31 + " + value + " + 1, 1000003) WHERE id = 1";
  }

  /** H2's triggers are classes. */
  public static final class Note implements Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
      Sql.run(connection, note(String.valueOf(before[before.length - 2])));
    }
  }
}
