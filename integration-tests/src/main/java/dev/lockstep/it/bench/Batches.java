package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One batch on a table of 2,000 rows, in random order. Each entry adds to its row's counter. */
record Batches(int entries, By by, Extra extra) implements JdbcWork {
  static final int ROWS = 2_000;

  /** The primary key. */
  enum By {
    NUMBER,
    UUID_TEXT,
    UUID_BYTES,
    TWO_COLUMNS
  }

  /** What makes the order of the writes matter. */
  enum Extra {
    NONE,
    /** It also assigns a unique column, as Hibernate's updates of all columns do. */
    UNIQUE_COLUMN,
    AUDIT_TRIGGER
  }

  private static final UUID[] UUIDS =
      IntStream.range(0, ROWS)
          .mapToObj(
              id -> UUID.nameUUIDFromBytes(Integer.toString(id).getBytes(StandardCharsets.UTF_8)))
          .toArray(UUID[]::new);

  private static final String[] TEXTS =
      Arrays.stream(UUIDS).map(UUID::toString).toArray(String[]::new);

  static Batches of(int entries) {
    return new Batches(entries, By.NUMBER, Extra.NONE);
  }

  /** The rows of the transaction with this number, in the order that it writes them. */
  static int[] ids(int number, int count) {
    return new SplittableRandom(number).ints(0, ROWS).distinct().limit(count).toArray();
  }

  @Override
  public void reset(Database db) throws SQLException {
    if (!Table.zero(db)) {
      create(db);
    } else if (extra == Extra.AUDIT_TRIGGER) {
      db.run("TRUNCATE TABLE audit");
    }
  }

  private void create(Database db) throws SQLException {
    if (by == By.NUMBER) {
      Table.create(db, ROWS, extra == Extra.UNIQUE_COLUMN);
    } else {
      String key =
          switch (by) {
            case UUID_TEXT -> "uid CHAR(36) PRIMARY KEY";
            case UUID_BYTES -> "uid BINARY(16) PRIMARY KEY";
            default -> "shop INT, place INT, PRIMARY KEY (shop, place)";
          };
      db.run(
          "CREATE TABLE item (id INT, n BIGINT NOT NULL, " + key + ")",
          IntStream.range(0, ROWS)
              .mapToObj(id -> "(%d, 0, %s)".formatted(id, keySql(id)))
              .collect(Collectors.joining(",", "INSERT INTO item VALUES ", "")),
          "ANALYZE TABLE item");
    }
    if (extra == Extra.AUDIT_TRIGGER) {
      db.run(
          // With the other parts' definition, Lockstep would go by their facts for a while.
          "ALTER TABLE item COMMENT 'audited'",
          "CREATE TABLE audit (place BIGINT AUTO_INCREMENT PRIMARY KEY, id INT, n BIGINT)",
          "CREATE TRIGGER audits AFTER UPDATE ON item FOR EACH ROW INSERT INTO audit (id, n) VALUES (NEW.id, NEW.n)");
    }
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    Integer[] ids = Arrays.stream(ids(number, entries)).boxed().toArray(Integer[]::new);
    if (sortByHand) {
      Arrays.sort(
          ids,
          switch (by) {
            case UUID_TEXT -> Comparator.<Integer, String>comparing(id -> TEXTS[id]);
            case UUID_BYTES -> Comparator.<Integer, UUID>comparing(id -> UUIDS[id]);
            default -> Comparator.<Integer>naturalOrder();
          });
    }
    boolean unique = extra == Extra.UNIQUE_COLUMN;
    String where =
        by == By.NUMBER ? "id = ?" : by == By.TWO_COLUMNS ? "shop = ? AND place = ?" : "uid = ?";
    try (PreparedStatement update =
        connection.prepareStatement(
            "UPDATE item SET "
                + (unique ? "n = n + 1, code = ?" : "n = n + ?")
                + " WHERE "
                + where)) {
      for (int id : ids) {
        update.setLong(1, unique ? id : step(id));
        bindKey(update, id);
        update.addBatch();
      }
      update.executeBatch();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkIncrements(
        db,
        committed,
        number ->
            Arrays.stream(ids(number, entries))
                .flatMap(id -> IntStream.generate(() -> id).limit(step(id)))
                .toArray());
    Table.require(
        extra != Extra.AUDIT_TRIGGER
            || db.number("SELECT COUNT(*) FROM audit") == (long) entries * committed.cardinality());
  }

  /** Differs between rows, since one value for all would be easier to fuse. */
  private int step(int id) {
    return extra == Extra.UNIQUE_COLUMN ? 1 : 1 + id % 3;
  }

  private String keySql(int id) {
    return switch (by) {
      case UUID_TEXT -> "'" + TEXTS[id] + "'";
      case UUID_BYTES -> "X'" + TEXTS[id].replace("-", "") + "'";
      default -> id / 50 + ", " + id % 50;
    };
  }

  private void bindKey(PreparedStatement update, int id) throws SQLException {
    switch (by) {
      case NUMBER -> update.setInt(2, id);
      case UUID_TEXT -> update.setString(2, TEXTS[id]);
      case UUID_BYTES ->
          update.setBytes(
              2,
              ByteBuffer.allocate(16)
                  .putLong(UUIDS[id].getMostSignificantBits())
                  .putLong(UUIDS[id].getLeastSignificantBits())
                  .array());
      case TWO_COLUMNS -> {
        update.setInt(2, id / 50);
        update.setInt(3, id % 50);
      }
    }
  }
}
