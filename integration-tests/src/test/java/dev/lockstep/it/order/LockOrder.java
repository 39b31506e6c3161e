package dev.lockstep.it.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Observes the order of locks. With the middle row of each table held, a write is sent its rows
 * from high to low; once it waits, the low row must be locked and the high one free.
 */
final class LockOrder {
  @FunctionalInterface
  interface Write {
    void send(Connection connection) throws SQLException;
  }

  private record Case(
      String name,
      String table,
      List<String> rows,
      Wire wire,
      @Nullable Boolean ahead,
      Write write) {}

  private final Database db;
  private final List<Case> cases = new ArrayList<>();

  LockOrder(Database db) {
    this.db = db;
  }

  /** Adds a write to a table of its own, whose rows, from low to high, meet these conditions. */
  LockOrder add(String name, String table, List<String> rows, boolean ahead, Write write)
      throws SQLException {
    return add(Wire.unfused(db), name, table, rows, ahead, write);
  }

  LockOrder add(
      Wire wire, String name, String table, List<String> rows, boolean ahead, Write write) {
    cases.add(new Case(name, table, rows, wire, ahead, write));
    return this;
  }

  /** Adds a write that may take any tactic. */
  LockOrder add(Wire wire, String name, String table, List<String> rows, Write write) {
    cases.add(new Case(name, table, rows, wire, null, write));
    return this;
  }

  /** Runs the cases side by side, since a look at InnoDB's lock view is slow. Each is committed. */
  void check() throws Exception {
    Connection holder = db.vendorTransaction();
    List<Background<Boolean>> writes = new ArrayList<>();
    for (Case one : cases) {
      assertThat(Sql.rows(holder, select(one, 1))).as(one.name).hasSize(1);
      one.wire.clear();
      writes.add(Background.run(() -> one.write.send(one.wire.connection)));
    }
    try {
      db.awaitBlocked(cases.size());
    } catch (AssertionError neverWaited) {
      for (Background<Boolean> write : writes) {
        if (write.isDone()) {
          write.join();
        }
      }
      throw neverWaited;
    }
    Connection prober = db.vendor();
    List<String> wrong = new ArrayList<>();
    for (Case one : cases) {
      if (!isLocked(prober, select(one, 0)) || isLocked(prober, select(one, 2))) {
        wrong.add(one.name + " is out of order");
      }
    }
    holder.commit();
    for (int i = 0; i < cases.size(); i++) {
      Case one = cases.get(i);
      writes.get(i).join();
      if (one.ahead != null
          && (one.wire.locks().isEmpty() == one.ahead || one.wire.sorted() == one.ahead)) {
        wrong.add(one.name + (one.ahead ? " was not locked ahead" : " was not sorted"));
      }
      if (!one.wire.connection.getAutoCommit()) {
        one.wire.connection.commit();
      }
    }
    assertThat(wrong).isEmpty();
  }

  private static String select(Case one, int row) {
    return "SELECT 1 FROM " + one.table + " WHERE " + one.rows.get(row) + " FOR UPDATE";
  }

  static boolean isLocked(Connection prober, String lockingQuery) throws SQLException {
    try {
      assertThat(Sql.rows(prober, lockingQuery + " NOWAIT")).as(lockingQuery).isNotEmpty();
      return false;
    } catch (SQLException e) {
      if (Set.of(1205, 3572, 50200).contains(e.getErrorCode()) || "55P03".equals(e.getSQLState())) {
        return true;
      }
      throw e;
    }
  }
}
