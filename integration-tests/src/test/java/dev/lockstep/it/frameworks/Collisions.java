package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Stages collisions on the {@link Product} table between a framework and a plain rival. */
final class Collisions {
  static final int THREADS = 4;
  static final String[] ORDER_ONLY = {"retry=false", "gate=off"};

  private static final int ROUNDS = 5;

  private Collisions() {}

  /** Sets the stock of these products, in this order, in one call to a framework. */
  interface Writer {
    void write(List<Long> ids, int stock) throws Exception;
  }

  /** One transaction that locks product 1, then runs {@code midway}, then locks product 2. */
  interface Victim {
    void run(Runnable midway) throws Exception;
  }

  static void assertDeadlocks(Database db, Writer writer) throws Exception {
    assertThat(crossRival(db, writer)).isNotEmpty().allMatch(Deadlocks::isDeadlock);
  }

  /** Neither a rival that goes in key order nor the writer's own threads meet a deadlock. */
  static void assertOrdered(Database db, Writer writer) throws Exception {
    db.run("UPDATE product SET stock = 0");
    assertThat(crossRival(db, writer)).isEmpty();
    assertThat(db.numbers("SELECT DISTINCT stock FROM product")).containsExactly(7L);

    List<Long> all = db.numbers("SELECT id FROM product ORDER BY id");
    int rounds = all.size() > 1000 ? 1 : ROUNDS;
    Background.inParallel(
        THREADS,
        Duration.ofMinutes(2),
        thread -> {
          Random random = new Random(thread);
          List<Long> ids = new ArrayList<>(all);
          for (int round = 1; round <= rounds; round++) {
            Collections.shuffle(ids, random);
            writer.write(ids, 100 * round + thread);
          }
        });
    assertThat(db.numbers("SELECT DISTINCT stock FROM product"))
        .as("every row is from the last round of one thread")
        .singleElement()
        .isIn(LongStream.range(0, THREADS).mapToObj(thread -> 100L * rounds + thread).toList());
  }

  /** The writer, going down, waits for the first row before it locks the last. */
  static void assertLocksInKeyOrder(Database db, Writer writer) throws Exception {
    try (Connection holder = db.vendorTransaction()) {
      Sql.run(holder, "UPDATE product SET stock = -1 WHERE id = 1");
      Background<Boolean> write = Background.run(() -> writer.write(List.of(3L, 2L, 1L), 7));
      db.awaitBlocked(1);
      assertThat(db.isLocked("product", "id = 3")).isFalse();
      holder.commit();
      write.join();
    }
    assertThat(db.numbers("SELECT stock FROM product")).containsExactly(7L, 7L, 7L);
  }

  /** Makes the transaction lose a deadlock to a rival that adds 10 to the stock of both rows. */
  static void loseDeadlock(Database db, Victim victim) throws Exception {
    try (Connection rival = db.vendorTransaction()) {
      db.favour(rival);
      Sql.run(rival, "UPDATE product SET stock = stock + 10 WHERE id = 2");
      AtomicReference<Background<Boolean>> rest = new AtomicReference<>();
      Runnable midway =
          () -> {
            rest.set(
                Background.run(
                    () -> {
                      Sql.run(rival, "UPDATE product SET stock = stock + 10 WHERE id = 1");
                      rival.commit();
                    }));
            try {
              db.awaitBlocked(rival);
            } catch (SQLException e) {
              throw new IllegalStateException(e);
            }
          };
      try {
        victim.run(midway);
      } finally {
        if (rest.get() != null) {
          rest.get().join();
        }
      }
    }
  }

  /** The rival holds the first row, and asks for the last once the writer, going down, waits. */
  private static List<Throwable> crossRival(Database db, Writer writer) throws Exception {
    List<Long> descending = db.numbers("SELECT id FROM product ORDER BY id DESC");
    try (Connection rival = db.vendorTransaction()) {
      Sql.run(rival, "UPDATE product SET stock = -1 WHERE id = 1");
      Background<Boolean> write = Background.run(() -> writer.write(descending, 7));
      try {
        db.awaitBlocked(1);
      } catch (AssertionError neverWaited) {
        write.join();
        throw neverWaited;
      }
      Throwable rivalFailure =
          catchThrowable(
              () ->
                  Sql.update(
                      rival, "UPDATE product SET stock = -1 WHERE id = ?", descending.get(0)));
      rival.commit();
      return Stream.of(rivalFailure, catchThrowable(write::join)).filter(e -> e != null).toList();
    }
  }
}
