package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;

/** An application that keeps an order of its own, and so never deadlocks, must stay that way. */
class GivenOrderTest {
  private static final int ROWS = 120;
  private static final int WRITES = 50;
  private static final int THREADS = 6;

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void hibernatesOrderedUpdatesByUuid(Database db) throws Exception {
    List<Counted> rows = new ArrayList<>();
    for (int i = 0; i < ROWS; i++) {
      ByUuid row = new ByUuid();
      row.id = UUID.nameUUIDFromBytes(new byte[] {(byte) i});
      rows.add(row);
    }
    assertNoDeadlock(db, rows);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void hibernatesOrderedUpdatesByMixedCaseText(Database db) throws Exception {
    List<Counted> rows = new ArrayList<>();
    for (int i = 0; i < ROWS; i++) {
      ByText row = new ByText();
      row.id = (char) ((i % 3 == 0 ? 'A' : 'a') + i % 26) + "-" + i;
      rows.add(row);
    }
    assertNoDeadlock(db, rows);
  }

  @DatabaseTest(except = DM8)
  void descendingBatchesAreLeftAloneOnceRearrangingThemHasDeadlocked(Database db) throws Exception {
    assertLearns(db, new int[] {9, 8, 7, 6, 5, 4, 3, 2, 1});
  }

  @DatabaseTest(except = DM8)
  void soAreThoseInAnyOtherFixedOrder(Database db) throws Exception {
    assertLearns(db, new int[] {4, 9, 1, 7, 5, 8, 6, 3, 2});
  }

  @DatabaseTest(except = DM8)
  void aDeadlockThatSortingDidNotCauseLeavesItOn(Database db) throws Exception {
    Items.create(db, 9);
    Items.createPlain(db, "owner", 1);
    Wire wire = new Wire(db, false);
    Connection app = wire.connection;
    Sql.batch(app, Items.ADD, Items.ones(9, 8, 3, 2));
    Sql.batch(app, Items.ADD, Items.ones(8, 3, 2));
    app.rollback();
    String owner = "UPDATE owner SET n = n + 1 WHERE id = 1";
    String item = "UPDATE item SET n = n + 1 WHERE id = 3";

    loseTo(
        db,
        app,
        item,
        () -> Sql.update(app, Items.ADD, 1, 3),
        "UPDATE item SET n = n + 1 WHERE id = 2");
    loseTo(db, app, item, () -> Sql.batch(app, Items.ADD, Items.ones(3, 2)), owner);

    wire.clear();
    Sql.batch(app, Items.ADD, Items.ones(9, 8));
    assertThat(wire.sorted()).isTrue();
  }

  /** The application runs {@code held} and then its work, and the winner does the reverse. */
  private static void loseTo(
      Database db, Connection app, String wanted, Background.Work work, String held)
      throws Exception {
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.run(winner, wanted);
    Sql.run(app, held);
    Background<Boolean> winning = Background.run(() -> Sql.run(winner, held));
    db.awaitBlocked(winner);
    assertThat(loses(app, work)).isTrue();
    winning.join();
    winner.rollback();
  }

  /** One transaction sends the last two rows as a batch, and another sends them one by one. */
  private static void assertLearns(Database db, int[] order) throws Exception {
    Items.create(db, 9);
    Wire wire = new Wire(db, false);
    Sql.batch(wire.connection, Items.ADD, Items.ones(order));
    Sql.batch(wire.connection, Items.ADD, Items.ones(Arrays.copyOf(order, 6)));
    wire.connection.rollback();

    assertThat(deadlocks(db, db.vendorTransaction())).as("the vendor").isFalse();
    assertThat(deadlocks(db, wire.connection)).as("the first time").isTrue();
    assertThat(deadlocks(db, Items.orderAlone(db).lockstepTransaction())).as("again").isFalse();
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (2, 3)")).containsExactly(5L, 5L);

    wire.clear();
    Sql.batch(wire.connection, Items.ADD, Items.ones(2, 3, 1));
    assertThat(wire.sorted()).as("a batch in another order").isTrue();
  }

  private static boolean deadlocks(Database db, Connection app) throws Exception {
    Connection single = Items.orderAlone(db).lockstepTransaction();
    Sql.update(single, Items.ADD, 1, 3);
    Background<Boolean> batch =
        Background.call(() -> loses(app, () -> Sql.batch(app, Items.ADD, Items.ones(3, 2))));
    db.awaitBlocked(1);
    boolean lost = loses(single, () -> Sql.update(single, Items.ADD, 1, 2));
    return batch.join() || lost;
  }

  private static boolean loses(Connection connection, Background.Work work) throws Exception {
    try {
      work.run();
      connection.commit();
      return false;
    } catch (SQLException e) {
      connection.rollback();
      if (!Deadlocks.isDeadlock(e)) {
        throw e;
      }
      return true;
    }
  }

  /**
   * A third of the threads flush in Hibernate's order and in batches of 20. The others send one
   * batch in no order: half to be sorted, and half to be locked ahead.
   */
  private static void assertNoDeadlock(Database db, List<Counted> rows) throws Exception {
    DataSource pool = Items.orderAlone(db).lockstepPool(THREADS);
    Class<? extends Counted> type = rows.get(0).getClass();
    int rounds = db.target().isEmulated() ? 2 : 8;
    try (SessionFactory ordered = open(pool, type, true, "set ");
        SessionFactory sortable = open(pool, type, false, "set ");
        SessionFactory unsortable = open(pool, type, false, "set code = code, ")) {
      ordered.getSchemaManager().exportMappedObjects(false);
      ordered.inTransaction(session -> rows.forEach(session::persist));
      Background.inParallel(
          THREADS,
          Duration.ofMinutes(2),
          thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < rounds; round++) {
              List<Object> ids =
                  random
                      .ints(0, ROWS)
                      .distinct()
                      .limit(WRITES)
                      .mapToObj(i -> rows.get(i).id())
                      .toList();
              long stamp = 1 + thread * 100L + round;
              List.of(ordered, sortable, unsortable)
                  .get(thread % 3)
                  .inTransaction(
                      session -> ids.forEach(id -> session.find(type, id).stamp = stamp));
            }
          });
      ordered.inTransaction(
          session -> {
            for (int thread = 0; thread < THREADS; thread++) {
              for (int i : new Random(thread).ints(0, ROWS).distinct().limit(WRITES).toArray()) {
                assertThat(session.find(type, rows.get(i).id()).stamp).isPositive();
              }
            }
          });
    }
  }

  private static SessionFactory open(DataSource pool, Class<?> type, boolean ordered, String set) {
    Configuration configuration = new Configuration().addAnnotatedClass(type);
    configuration.getProperties().put(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, pool);
    configuration.setProperty(AvailableSettings.STATEMENT_BATCH_SIZE, ordered ? 20 : WRITES);
    configuration.setStatementInspector(sql -> sql.replace("set stamp", set + "stamp"));
    configuration.setProperty(AvailableSettings.ORDER_UPDATES, ordered);
    return configuration.buildSessionFactory();
  }

  @MappedSuperclass
  abstract static class Counted {
    long stamp;

    @Column(unique = true, updatable = false)
    String code;

    abstract Object id();
  }

  @Entity(name = "by_uuid")
  static class ByUuid extends Counted {
    @Id UUID id;

    @Override
    Object id() {
      return id;
    }
  }

  @Entity(name = "by_text")
  static class ByText extends Counted {
    @Id String id;

    @Override
    Object id() {
      return id;
    }
  }
}
