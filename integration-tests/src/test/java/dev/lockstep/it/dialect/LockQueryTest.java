package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.dialect.Dialect;
import dev.lockstep.dialect.Trait;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A locking query built from a dialect's parts takes its rows in key order, and no others. */
class LockQueryTest {
  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void locksInKeyOrder(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (5, 0), (4, 0), (3, 0), (2, 0), (1, 0)");
    Connection holder = db.vendorTransaction();
    Sql.run(holder, "UPDATE item SET n = 1 WHERE id = 3");
    Session session = Session.on(db.vendorTransaction());
    assertThat(session.dialect().has(Trait.LOCKS_IN_QUERY_ORDER)).isTrue();

    Background<Boolean> locking = Background.run(() -> lock(session, "t.id IN (5, 3, 1)"));
    db.awaitBlocked(session.connection());

    assertThat(db.isLocked("item", "id = 1")).isTrue();
    assertThat(db.isLocked("item", "id = 5")).isFalse();
    holder.rollback();
    locking.join();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void locksNoOtherRowOfASmallOrALargeTable(Database db) throws SQLException {
    for (int rows : new int[] {5, 501, 3000}) {
      int wanted = Math.min(rows - 1, 500);
      List<Integer> ids = IntStream.rangeClosed(1, wanted + 1).filter(i -> i != 3).boxed().toList();

      fill(db, rows, "id");
      assertLocksOnly(db, ids, "t.id IN (" + join(ids, "%d", ",") + ")");
      assertLocksOnly(db, ids, join(ids, "(t.id = %d AND t.n = 0)", " OR "));
      fill(db, rows, "shop, id");
      assertLocksOnly(db, ids, join(ids, "(t.shop = 1 AND t.id = %d AND t.n = 0)", " OR "));
    }
  }

  private static void fill(Database db, int rows, String key) throws SQLException {
    db.run(
        "DROP TABLE IF EXISTS item",
        "CREATE TABLE item (shop INT, id INT, n INT, PRIMARY KEY (" + key + "))",
        "CREATE INDEX by_n ON item (n)",
        "INSERT INTO item VALUES "
            + join(IntStream.rangeClosed(1, rows).boxed().toList(), "(1, %d, 0)", ","));
  }

  private static void assertLocksOnly(Database db, List<Integer> ids, String where)
      throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    lock(session, where);

    List<Long> locked = new ArrayList<>(db.numbers("SELECT id FROM item ORDER BY id"));
    locked.removeAll(new HashSet<>(db.numbers("SELECT id FROM item FOR UPDATE SKIP LOCKED")));
    assertThat(locked).map(Long::intValue).isEqualTo(ids);
    session.connection().rollback();
  }

  private static void lock(Session session, String where) throws SQLException {
    Dialect dialect = session.dialect();
    String order =
        session.facts("item").key().stream()
            .map(column -> dialect.lockQueries().keyOrder("t." + column.sql(), column))
            .collect(Collectors.joining(", "));
    session.run(
        "SELECT 1 FROM item t %s WHERE %s ORDER BY %s %s"
            .formatted(
                dialect.lockQueries().primaryKeyHint(),
                where,
                order,
                dialect.lockQueries().lockClause(false, false)));
  }

  private static String join(List<Integer> ids, String each, String separator) {
    return ids.stream().map(each::formatted).collect(Collectors.joining(separator));
  }
}
