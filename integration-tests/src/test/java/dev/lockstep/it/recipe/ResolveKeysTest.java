package dev.lockstep.it.recipe;

import static dev.lockstep.it.recipe.Waits.deadlocks;
import static dev.lockstep.it.recipe.Waits.finish;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The {@code resolve-keys} recipe, with replay and the gate switched off. */
class ResolveKeysTest {
  private static final String BY_PAIR =
      "UPDATE user_coupon SET n = n + 1 WHERE (user_id, coupon_id) IN ((?, ?), (?, ?))";
  private static final String BY_CODE = "UPDATE user_coupon SET n = n + 1 WHERE code = ?";
  private static final String BY_ID = "UPDATE user_coupon SET n = n + 1 WHERE id = ?";

  /** Row i belongs to user rows-i, so the indexes and the heap all run against the primary key. */
  private static Database coupons(Database db, int rows) throws SQLException {
    db.run(
        "CREATE TABLE user_coupon (id INT PRIMARY KEY, user_id INT, coupon_id INT, code VARCHAR(20) UNIQUE, n INT)",
        "CREATE INDEX of_user ON user_coupon (user_id, coupon_id)",
        IntStream.range(0, rows)
            .mapToObj(user -> "(%d, %d, 7, 'c%d', 0)".formatted(rows - user, user, user))
            .collect(Collectors.joining(", ", "INSERT INTO user_coupon VALUES ", "")));
    return db.withSettings("retry=false", "gate=off", "table.user_coupon.resolve-keys=true");
  }

  @FunctionalInterface
  private interface Write {
    void on(Connection connection) throws SQLException;
  }

  /** A writer goes by id, 999 and then 1000, while the write comes at them from the other end. */
  private static int race(Database db, Connection app, Write write) throws Exception {
    Connection byId = db.vendorTransaction();
    Sql.update(byId, BY_ID, 999);
    Background<Boolean> indexed = finish(app, () -> write.on(app));
    db.awaitBlocked(app);
    return deadlocks(List.of(finish(byId, () -> Sql.update(byId, BY_ID, 1000)), indexed));
  }

  private static void cures(Database plain, Write write) throws Exception {
    Database db = coupons(plain, 1000);
    assertThat(race(db, db.vendorTransaction(), write)).isOne();
    db.run(
        "UPDATE user_coupon SET n = 0 WHERE id = 1000",
        "UPDATE user_coupon SET n = 0 WHERE id = 999");

    assertThat(race(db, db.lockstepTransaction(), write)).isZero();
    assertThat(db.strings("SELECT id, n FROM user_coupon WHERE n > 0 ORDER BY id"))
        .containsExactly("999|2", "1000|2");
  }

  @DatabaseTest(except = {DM8, H2})
  void curesAWriteThroughASecondaryIndex(Database db) throws Exception {
    cures(db, app -> assertThat(Sql.update(app, BY_PAIR, 0, 7, 1, 7)).isEqualTo(2));
  }

  @DatabaseTest(except = DM8)
  void curesABatchByABusinessKey(Database db) throws Exception {
    cures(
        db,
        app ->
            assertThat(
                    Sql.batch(app, BY_CODE, List.of(List.of("c0"), List.of("none"), List.of("c1"))))
                .containsExactly(1, 0, 1));
  }

  @DatabaseTest(except = DM8)
  void aRowThatAppearsInBetweenIsStillUpdatedAndSeen(Database plain) throws Exception {
    Database db = coupons(plain, 1000);
    Connection holder = db.vendorTransaction();
    Connection app = db.lockstepTransaction();
    Sql.update(holder, BY_ID, 999);

    Background<Integer> write = Background.call(() -> Sql.update(app, BY_PAIR, 0, 7, 1, 7));
    db.awaitBlocked(app);
    Sql.run(
        holder,
        "INSERT INTO user_coupon VALUES (2000, 0, 7, 'new', 0)",
        "UPDATE user_coupon SET n = 5 WHERE id = 1");
    holder.commit();

    assertThat(write.join()).isEqualTo(3);
    assertThat(Sql.number(app, "SELECT n FROM user_coupon WHERE id = 1"))
        .as("no snapshot from before the wait")
        .isEqualTo(5);
    app.commit();
    assertThat(db.strings("SELECT id, n FROM user_coupon WHERE n > 0 ORDER BY id"))
        .containsExactly("1|5", "999|2", "1000|1", "2000|1");
  }

  @DatabaseTest(except = DM8)
  void aDeleteInAutocommitLocksByKeyToo(Database plain) throws Exception {
    Database db = coupons(plain, 1000);
    Connection holder = db.vendorTransaction();
    Connection app = db.lockstep();
    Sql.update(holder, BY_ID, 999);

    Background<Integer> delete =
        Background.call(() -> Sql.update(app, "DELETE FROM user_coupon WHERE user_id < ?", 3));
    db.awaitBlocked(app);
    assertThat(db.isLocked("user_coupon", "id = 998")).isTrue();
    assertThat(db.isLocked("user_coupon", "id = 1000")).isFalse();
    assertThat(db.isLocked("user_coupon", "id = 997")).isFalse();
    holder.commit();

    assertThat(delete.join()).isEqualTo(3);
    assertThat(db.number("SELECT MAX(id) FROM user_coupon")).isEqualTo(997);
  }

  @DatabaseTest(except = DM8)
  void pastTheBoundTheStatementPasses(Database plain, LogCapture log) throws Exception {
    Database db = coupons(plain, 10_001);
    Connection app = db.lockstepTransaction();

    assertThat(Sql.update(app, "UPDATE user_coupon SET n = 1 WHERE coupon_id = ?", 7))
        .isEqualTo(10_001);
    app.commit();

    assertThat(log.all())
        .anyMatch(line -> line.contains("resolve-keys") && line.contains("more than 10000"));
    assertThat(db.number("SELECT SUM(n) FROM user_coupon")).isEqualTo(10_001);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void afterAWriteItReadsOnlyOnceTheApplicationHasASnapshot(Database plain) throws Exception {
    Database db = coupons(plain.withoutSnapshotIsolation(), 1000);
    Connection app = db.lockstepTransaction();
    Sql.update(app, BY_ID, 500);
    Sql.update(app, BY_CODE, "c400");
    db.run("UPDATE user_coupon SET n = 9 WHERE id = 1");
    assertThat(Sql.number(app, "SELECT n FROM user_coupon WHERE id = 1")).isEqualTo(9);

    assertThat(race(db, app, connection -> Sql.update(connection, BY_PAIR, 0, 7, 1, 7))).isZero();
    assertThat(db.strings("SELECT id, n FROM user_coupon WHERE n > 0 ORDER BY id"))
        .containsExactly("1|9", "500|1", "600|1", "999|2", "1000|2");
  }
}
