package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.POSTGRESQL;

import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Random keyed writes to a table, and one of the ways in which applications send many. */
final class RandomWrites {
  enum Form {
    PREPARED,
    PENDING,
    LITERALS,
    JOINED
  }

  enum Start {
    FIRST,
    AFTER_WORK,
    AUTOCOMMIT
  }

  private enum Verb {
    SET,
    SET_WHERE,
    ADD,
    VERSIONED,
    SET_UNIQUE,
    SET_PARENT,
    DELETE,
    DELETE_WHERE,
    UPSERT,
    UPSERT_IF_LARGER,
    INSERT_IF_ABSENT
  }

  private record Write(String sql, List<Object> values) {
    String inlined() {
      String text = sql;
      for (Object value : values) {
        text = text.replaceFirst("\\?", RandomTable.literal(value));
      }
      return text;
    }
  }

  /** What the caller saw. */
  record Outcome(List<Long> counts, List<String> keys, String failure) {}

  /** Keys for entries that must fail and that no other entry overwrites. */
  private static final List<Integer> RESERVED = List.of(6, 9);

  final Form form;
  final Start start;
  private final RandomTable table;
  private final Random random;
  private final boolean tidy;
  private final boolean large;
  private final boolean asksKeys;
  private final List<Verb> verbs;
  private final List<Write> writes = new ArrayList<>();

  /**
   * With {@code tidy}, most batches are of one UPDATE or DELETE, by distinct keys that have rows.
   */
  RandomWrites(
      RandomTable table, Random random, boolean mayJoin, boolean mayOverwriteBad, boolean tidy) {
    this.table = table;
    this.tidy = tidy && random.nextInt(8) > 0;
    this.random = random;
    form =
        random.nextInt(3) > 0 ? Form.PREPARED : Form.values()[1 + random.nextInt(mayJoin ? 3 : 2)];
    start = tidy ? pick(new Start[] {Start.FIRST, Start.AFTER_WORK}) : pick(Start.values());
    large = random.nextBoolean();
    asksKeys = form == Form.PREPARED && random.nextInt(10) == 0;
    Verb first =
        random.nextInt(5) == 0
            ? Verb.SET
            : pick(
                tidy
                    ? EnumSet.range(Verb.SET, Verb.DELETE_WHERE).toArray(Verb[]::new)
                    : Verb.values());
    verbs =
        form == Form.PREPARED || this.tidy ? List.of(first) : List.of(first, pick(Verb.values()));
    List<Integer> keys =
        new ArrayList<>(
            IntStream.range(0, RandomTable.ROWS + (this.tidy ? 0 : 4)).boxed().toList());
    keys.removeAll(RESERVED);
    Collections.shuffle(keys, random);
    boolean repeats = !this.tidy && random.nextInt(4) > 0;
    int count = 2 + random.nextInt(repeats ? 18 : keys.size() - 1);
    for (int i = 0; i < count; i++) {
      writes.add(write(keys.get(repeats ? random.nextInt(keys.size()) : i), random.nextInt(9)));
    }
    for (int i = repeats ? random.nextInt(4) : 0; i > 0; i--) {
      int place = random.nextInt(writes.size());
      writes.add(place + 1 + random.nextInt(Math.min(3, writes.size() - place)), writes.get(place));
    }
    if (mayOverwriteBad && !this.tidy && random.nextInt(6) == 0) {
      int key = random.nextInt(RandomTable.ROWS);
      int place = random.nextInt(count + 1);
      // One seed gives both the same statement and the same WHERE.
      long seed = random.nextLong();
      writes.add(place, write(key, 1, new Random(seed)));
      writes.add(
          random.nextInt(place + 1),
          write(key, random.nextBoolean() ? null : -100, new Random(seed)));
    } else if (random.nextInt(tidy ? 8 : 4) == 0) {
      writes.add(random.nextInt(count + 1), write(RESERVED.get(1), -100));
      if (random.nextBoolean()) {
        writes.add(random.nextInt(count + 2), write(RESERVED.get(0), null));
      }
    }
  }

  boolean upserts() {
    return verbs.stream().anyMatch(verb -> verb.compareTo(Verb.UPSERT) >= 0);
  }

  boolean insertsIfAbsent() {
    return verbs.contains(Verb.INSERT_IF_ABSENT);
  }

  /** Whether an upsert may leave its row alone. */
  boolean conditional() {
    return verbs.contains(Verb.UPSERT_IF_LARGER) || insertsIfAbsent();
  }

  /** Sends the writes, and commits whatever stands even if they fail. */
  Outcome run(Connection connection) throws SQLException {
    connection.setAutoCommit(start == Start.AUTOCOMMIT);
    if (start == Start.AFTER_WORK) {
      Sql.run(connection, "UPDATE trail SET digest = 7 WHERE id = 2");
    }
    List<Long> counts = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    String failure = "";
    try {
      if (form == Form.PREPARED || form == Form.PENDING) {
        sendPrepared(connection, counts, keys);
      } else {
        sendTexts(connection, counts);
      }
    } catch (SQLException e) {
      failure = Items.describe(e);
    }
    if (start != Start.AUTOCOMMIT) {
      connection.commit();
    }
    return new Outcome(counts, keys, failure);
  }

  @Override
  public String toString() {
    return form
        + " "
        + start
        + (asksKeys ? " with keys " : " ")
        + verbs
        + " "
        + writes.get(0).sql
        + " "
        + writes.stream().map(Write::values).toList();
  }

  /** Starts a new statement whenever the SQL changes, and runs them all at the end. */
  private void sendPrepared(Connection connection, List<Long> counts, List<String> keys)
      throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    try {
      String sql = "";
      for (Write write : writes) {
        if (!write.sql.equals(sql)) {
          sql = write.sql;
          statements.add(
              asksKeys
                  ? connection.prepareStatement(sql, new String[] {"id"})
                  : connection.prepareStatement(sql));
        }
        BatchExecution.add(statements.get(statements.size() - 1), write.values.toArray());
      }
      BatchExecution.flushing(
          () -> {
            for (PreparedStatement statement : statements) {
              execute(statement, counts);
            }
          });
      if (asksKeys) {
        try (ResultSet rows = statements.get(0).getGeneratedKeys()) {
          while (rows.next()) {
            keys.add(rows.getString(1));
          }
        }
      }
    } finally {
      for (PreparedStatement statement : statements) {
        statement.close();
      }
    }
  }

  private void sendTexts(Connection connection, List<Long> counts) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (form == Form.LITERALS) {
        for (Write write : writes) {
          statement.addBatch(write.inlined());
        }
        execute(statement, counts);
        return;
      }
      statement.execute(writes.stream().map(Write::inlined).collect(Collectors.joining(";\n")));
      for (; statement.getUpdateCount() >= 0; statement.getMoreResults()) {
        counts.add((long) statement.getUpdateCount());
      }
    }
  }

  private void execute(Statement statement, List<Long> counts) throws SQLException {
    (large
            ? Arrays.stream(statement.executeLargeBatch())
            : Arrays.stream(statement.executeBatch()).asLongStream())
        .forEach(counts::add);
  }

  private Write write(int index, Integer n) {
    return write(index, n, random);
  }

  private Write write(int index, Integer n, Random random) {
    List<Object> key = table.key(index, tidy ? 0 : random.nextInt(4));
    String update = "UPDATE " + table.name + " SET ";
    String delete = "DELETE FROM " + table.name;
    String byKey = " WHERE " + String.join(" = ? AND ", table.keyColumns()) + " = ?";
    Verb verb = verbs.get(random.nextInt(verbs.size()));
    return switch (verb) {
      case SET -> write(update + "n = ?" + byKey, n, key);
      case SET_WHERE ->
          write(update + "n = ?" + byKey + " AND v = ?", n, key, tidy ? 0 : random.nextInt(4) / 3);
      case ADD -> write(update + "n = MOD(n * 2, 1000) + ?" + byKey, n, key);
      case VERSIONED ->
          write(
              update + "n = ?, v = v + 1" + byKey + " AND v = ?",
              n,
              key,
              tidy ? 0 : random.nextInt(2));
      case SET_UNIQUE -> write(update + "n = ?, u = ?" + byKey, n, random.nextInt(60), key);
      case SET_PARENT ->
          write(update + "n = ?, parent = ?" + byKey, n, random.nextInt(RandomTable.ROWS), key);
      case DELETE -> write(delete + byKey, key);
      case DELETE_WHERE -> write(delete + byKey + " AND n > ?", key, random.nextInt(tidy ? 5 : 9));
      default ->
          write(upsert(verb), key, n, random.nextInt(8) == 0 ? random.nextInt(20) : 20 + index);
    };
  }

  private static Write write(String sql, Object... parts) {
    List<Object> values = new ArrayList<>();
    for (Object part : parts) {
      values.addAll(part instanceof List<?> list ? list : Collections.singletonList(part));
    }
    return new Write(sql, values);
  }

  private String upsert(Verb verb) {
    String key = String.join(", ", table.keyColumns());
    String columns = " (" + key + ", n, u)";
    String values = "VALUES (" + "?, ".repeat(table.keyColumns().size()) + "?, ?)";
    String into = " INTO " + table.name + columns + " ";
    if (table.target.isInnoDb()) {
      return switch (verb) {
        case UPSERT ->
            "INSERT" + into + values + " ON DUPLICATE KEY UPDATE n = MOD(n * 2, 1000) + VALUES(n)";
        case UPSERT_IF_LARGER ->
            "INSERT" + into + values + " ON DUPLICATE KEY UPDATE n = GREATEST(n, VALUES(n))";
        default -> "INSERT IGNORE" + into + values;
      };
    }
    if (table.target == POSTGRESQL) {
      return "INSERT"
          + into
          + values
          + " ON CONFLICT ("
          + key
          + ") DO "
          + switch (verb) {
            case UPSERT -> "UPDATE SET n = MOD(" + table.name + ".n * 2, 1000) + excluded.n";
            case UPSERT_IF_LARGER ->
                "UPDATE SET n = excluded.n WHERE " + table.name + ".n < excluded.n";
            default -> "NOTHING";
          };
    }
    if (verb == Verb.UPSERT) {
      return "MERGE" + into + "KEY (" + key + ") " + values;
    }
    return "MERGE INTO "
        + table.name
        + " t USING ("
        + values
        + ") s"
        + columns
        + " ON "
        + table.keyColumns().stream()
            .map(c -> "t." + c + " = s." + c)
            .collect(Collectors.joining(" AND "))
        + (verb == Verb.UPSERT_IF_LARGER
            ? " WHEN MATCHED AND t.n < s.n THEN UPDATE SET n = s.n"
            : "")
        + " WHEN NOT MATCHED THEN INSERT"
        + columns
        + " VALUES (s."
        + key.replace(", ", ", s.")
        + ", s.n, s.u)";
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
