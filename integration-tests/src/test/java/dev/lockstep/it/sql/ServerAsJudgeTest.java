package dev.lockstep.it.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.dameng.DamengSyntax;
import dev.lockstep.internal.dialect.h2.H2Syntax;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Fragment;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Slot;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Random statements run on a real server, whose rows must bear out what the analyser claims. */
class ServerAsJudgeTest {
  private static final long SEED = Long.getLong("fuzz.seed", 1);
  private static final int RUNS = Integer.getInteger("fuzz.runs", 1_500);

  @DatabaseTest
  void aWhereMeansWhatTheAnalyserSays(Database db) throws SQLException {
    Syntax syntax =
        switch (db.target().engine()) {
          case MARIADB, MYSQL -> MySqlSyntax.of(true, false);
          case POSTGRESQL -> PostgresSyntax.of(false);
          case H2 -> H2Syntax.of();
          case DM8 -> DamengSyntax.of(false);
        };
    judge(db, db.vendorTransaction(), syntax);
  }

  @DatabaseTest({dev.lockstep.it.support.Target.MARIADB, dev.lockstep.it.support.Target.MYSQL})
  void alsoUnderAnsiQuotesWithoutBackslashEscapes(Database db) throws SQLException {
    Connection connection = db.vendorTransaction();
    Sql.run(connection, "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT'");
    judge(db, connection, MySqlSyntax.of(false, true));
  }

  private static void judge(Database db, Connection connection, Syntax syntax) throws SQLException {
    createRows(db);
    RandomConditions conditions = new RandomConditions(SEED);
    int keyed = 0;
    for (int run = 0; run < RUNS; run++) {
      String condition = conditions.next();
      String sql = "UPDATE t SET touched = 1 WHERE " + condition;
      List<ParsedStatement> pieces = Script.of(sql, syntax).statements();
      ParsedStatement piece = pieces.get(0);
      Target target = piece.shape().target();
      if (pieces.size() == 1 && target != null && runs(connection, sql, piece, run)) {
        List<Long> touched = Sql.numbers(connection, "SELECT id FROM t WHERE touched = 1");
        connection.rollback();
        Query query = new Query(connection, piece, run);
        Condition where = target.where();
        List<Long> selected =
            query.ids("SELECT id FROM " + target.fromSql() + " WHERE ", where.sql());
        if (!Set.copyOf(selected).equals(Set.copyOf(touched))) {
          // MariaDB can disagree with itself: it reads 0x02 in a row-value IN one way in an UPDATE
          // and another in a SELECT. Then the untouched text, in a SELECT, is the measure.
          assertThat(db.target().isInnoDb() && condition.contains("0x")).as(sql).isTrue();
          assertThat(selected)
              .as(sql)
              .containsExactlyInAnyOrderElementsOf(query.idsWhere(condition));
        }
        for (Map.Entry<String, Operand> equality : where.equalities().entrySet()) {
          assertThat(query.idsWith(equality.getKey(), equality.getValue()))
              .as(sql)
              .containsAll(touched);
        }
        List<Map<String, Operand>> choices = where.choices(Set.of("id"));
        Set<Long> chosen = new HashSet<>();
        for (Map<String, Operand> choice : choices) {
          chosen.addAll(query.idsWith("id", choice.get("id")));
        }
        assertThat(choices.isEmpty() || chosen.containsAll(touched)).as(sql).isTrue();
        keyed += where.equalities().containsKey("id") && !touched.isEmpty() ? 1 : 0;
      }
      connection.rollback();
    }
    assertThat(keyed).as("keyed statements that touched their row").isGreaterThan(RUNS / 25);
  }

  private static void createRows(Database db) throws SQLException {
    // Only MySQL and MariaDB let these keywords name a column without quotes.
    String keywords = db.target().isInnoDb() ? ", `end` INT DEFAULT 1, `offset` INT DEFAULT 1" : "";
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, s VARCHAR(9), touched INT"
            + keywords
            + ")");
    for (int id = -1; id < 12; id++) {
      db.run(
          "INSERT INTO t (id, a, b, s, touched) VALUES (%d, %d, %d, 's', 0)"
              .formatted(id, id % 3, id % 4));
    }
  }

  private static boolean runs(Connection connection, String sql, ParsedStatement piece, int run) {
    try {
      Sql.update(connection, sql, parameters(piece, run));
      return true;
    } catch (SQLException invalid) {
      return false;
    }
  }

  private static Object[] parameters(ParsedStatement piece, int run) {
    return IntStream.range(0, piece.slotCount())
        .map(i -> piece.slot(i).parameter())
        .filter(parameter -> parameter > 0)
        .mapToObj(parameter -> valueOf(parameter, run))
        .toArray();
  }

  private static int valueOf(int parameter, int run) {
    return (parameter + run) % 4;
  }

  /** Runs fragments of a statement with that statement's own values. */
  private record Query(Connection connection, ParsedStatement piece, int run) {
    List<Long> idsWith(String column, Operand operand) throws SQLException {
      return ids("SELECT id FROM t WHERE t." + column + " = ", operand.sql());
    }

    List<Long> idsWhere(String condition) throws SQLException {
      return Sql.numbers(connection, "SELECT id FROM t WHERE " + condition, parameters(piece, run));
    }

    List<Long> ids(String start, Fragment fragment) throws SQLException {
      StringBuilder sql = new StringBuilder(start).append(fragment.texts().get(0));
      List<Object> values = new ArrayList<>();
      int[] slots = fragment.slots();
      for (int i = 0; i < slots.length; i++) {
        Slot slot = piece.slot(slots[i]);
        sql.append(slot.literalSql()).append(fragment.texts().get(i + 1));
        if (slot.parameter() > 0) {
          values.add(valueOf(slot.parameter(), run));
        }
      }
      return Sql.numbers(connection, sql.toString(), values.toArray());
    }
  }
}
