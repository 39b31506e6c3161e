package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random transfers on a few accounts, with connections killed at random. The ledger's only key is
 * generated, so that a transfer applied twice would show, and each posting refers to it. Choose
 * another seed with {@code -Dit.seed}, and another length with {@code -Dit.transfers}.
 */
class BankTest {
  private static final long SEED = Long.getLong("it.seed", 1);
  private static final int TRANSFERS = Integer.getInteger("it.transfers", 40);
  private static final int THREADS = 6;
  private static final int ACCOUNTS = 8;
  private static final String ENTER =
      "INSERT INTO ledger (id, payer, payee, amount) VALUES (?, ?, ?, ?)";
  private static final String POST = "INSERT INTO posting VALUES (?, ?)";
  private static final String ADD =
      "UPDATE account SET balance = balance + ?, version = version + 1 WHERE id = ?";
  private static final String SET =
      "UPDATE account SET balance = ?, version = version + 1 WHERE id = ?";

  private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<Long> inDoubt = ConcurrentHashMap.newKeySet();
  private final Map<Long, Long> keysShown = new ConcurrentHashMap<>();
  private final List<Background<Boolean>> kills = new CopyOnWriteArrayList<>();

  @DatabaseTest(except = DM8)
  void moneyIsConservedAndEachAcknowledgedTransferIsAppliedOnce(Database db) throws Exception {
    db.run(
        "CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT, version BIGINT)",
        "CREATE TABLE ledger (serial_no %s, id BIGINT, payer INT, payee INT, amount INT)"
            .formatted(GeneratedKeys.column(db)),
        "CREATE TABLE posting (serial_no BIGINT, id BIGINT)",
        IntStream.range(0, ACCOUNTS)
            .mapToObj(id -> "(" + id + ", 0, 0)")
            .collect(Collectors.joining(", ", "INSERT INTO account VALUES ", "")));
    if (db.target() == POSTGRESQL) {
      db.run("ALTER DATABASE " + db.name() + " SET deadlock_timeout = '10ms'");
    }
    Database way = db.withSettings("gate=off", "retry-backoff=2ms");
    Background.inParallel(THREADS, Duration.ofMinutes(2), thread -> work(way, thread));
    for (Background<Boolean> kill : kills) {
      kill.join();
    }

    List<Long> ledger = db.numbers("SELECT id FROM ledger");
    assertThat(ledger).doesNotHaveDuplicates().containsAll(acknowledged);
    assertThat(ledger).allMatch(id -> acknowledged.contains(id) || inDoubt.contains(id));
    assertThat(db.number("SELECT SUM(balance) FROM account")).isZero();
    assertThat(db.number("SELECT SUM(version) FROM account")).isEqualTo(2L * ledger.size());
    assertThat(db.numbers("SELECT balance FROM account ORDER BY id"))
        .isEqualTo(
            db.numbers(
                "SELECT (SELECT COALESCE(SUM(amount), 0) FROM ledger WHERE payee = a.id)"
                    + " - (SELECT COALESCE(SUM(amount), 0) FROM ledger WHERE payer = a.id)"
                    + " FROM account a ORDER BY a.id"));
    List<String> shown = ledger.stream().map(id -> id + "|" + keysShown.get(id)).toList();
    assertThat(db.strings("SELECT id, serial_no FROM ledger"))
        .containsExactlyInAnyOrderElementsOf(shown);
    assertThat(db.strings("SELECT id, serial_no FROM posting"))
        .hasSize(2 * shown.size())
        .hasSameElementsAs(shown);
    assertThat(kills).isNotEmpty();
    assertThat(acknowledged).hasSizeGreaterThan(THREADS * TRANSFERS / 4);
  }

  private void work(Database db, int thread) throws Exception {
    Connection connection = db.lockstepTransaction();
    for (int i = 0; i < TRANSFERS; i++) {
      long id = (long) thread * TRANSFERS + i;
      Random random = new Random(new Random(SEED * 1_000_003 + id).nextLong());
      boolean doomed = random.nextInt(15) == 0;
      try {
        transfer(db, connection, id, random, doomed);
      } catch (SQLException e) {
        if (!doomed && !Deadlocks.isDeadlock(e) && !Deadlocks.isSnapshotConflict(e)) {
          throw e;
        } else if (!doomed && db.target() == H2 && e.getMessage().contains("FOR UPDATE")) {
          // H2 undoes only a query that loses a deadlock, whatever its message says.
          connection.rollback();
        } else if (!doomed) {
          // Careless on purpose: no part of a transfer that was refused may be left to commit.
          connection.commit();
        }
      }
      if (doomed) {
        connection = replace(db, connection);
      }
    }
  }

  private static Connection replace(Database db, Connection doomed) throws SQLException {
    try {
      doomed.close();
    } catch (SQLException dead) {
      // The server has closed it already.
    }
    return db.lockstepTransaction();
  }

  private void transfer(Database db, Connection connection, long id, Random random, boolean doomed)
      throws SQLException {
    int payer = random.nextInt(ACCOUNTS);
    int payee = (payer + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
    int amount = 1 + random.nextInt(100);
    long key = GeneratedKeys.insert(connection, ENTER, id, payer, payee, amount);
    keysShown.put(id, key);
    Sql.update(connection, POST, key, id);
    boolean whole = move(connection, payer, -amount, random);
    if (doomed) {
      kill(db, db.sessionId(connection), random.nextInt(10_000_000));
    }
    LockSupport.parkNanos(random.nextInt(2_000_000));
    if (!whole || !move(connection, payee, amount, random)) {
      connection.rollback();
      return;
    }
    Sql.update(connection, POST, key, id);
    if (doomed) {
      inDoubt.add(id);
    }
    connection.commit();
    acknowledged.add(id);
  }

  /** H2 aborts a session with no regard for a statement that it is running, so there none is. */
  private void kill(Database db, long session, long delay) throws SQLException {
    if (db.target() == H2) {
      db.kill(session);
    }
    kills.add(
        Background.run(
            () -> {
              LockSupport.parkNanos(delay);
              db.kill(session);
            }));
  }

  /** Returns false if a version check failed. */
  private static boolean move(Connection connection, int account, int amount, Random random)
      throws SQLException {
    String read = "SELECT balance, version FROM account WHERE id = ?";
    int style = random.nextInt(3);
    if (style == 0) {
      return Sql.update(connection, ADD, amount, account) == 1;
    }
    List<Object> row =
        Sql.rows(connection, style == 1 ? read + " FOR UPDATE" : read, account).get(0);
    long balance = (Long) row.get(0) + amount;
    return style == 1
        ? Sql.update(connection, SET, balance, account) == 1
        : Sql.update(connection, SET + " AND version = ?", balance, account, row.get(1)) == 1;
  }
}
