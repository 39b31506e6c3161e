package dev.lockstep.it.replay;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.dialect.DamengDictionary;
import dev.lockstep.it.support.Proxies;
import dev.lockstep.it.support.Sql;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/**
 * H2 in DM8's clothes. An UPDATE of row 3 throws DM8's codes on demand and, as there, undoes
 * nothing else; a batch stops at its first error. Writes to {@code sink} are counted as done and
 * dropped, so that they take no memory.
 */
final class FakeDameng implements AutoCloseable {
  static final int DEADLOCK = -6403;
  static final int LOCK_TIMEOUT = -6407;

  final AtomicInteger openStatements = new AtomicInteger();
  final List<SQLException> thrown = new CopyOnWriteArrayList<>();

  private final JdbcDataSource h2 = new JdbcDataSource();
  private final Connection admin;
  private final AtomicInteger faults = new AtomicInteger();
  private volatile int code;
  private volatile Hook beforeExecute = sql -> {};

  /** Told of each statement before it runs. */
  interface Hook {
    void run(String sql) throws SQLException;
  }

  FakeDameng() throws SQLException {
    h2.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";LAZY_QUERY_EXECUTION=TRUE");
    h2.setUser("SYSDBA");
    admin = h2.getConnection();
    Sql.run(
        admin,
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (1, 0), (2, 0), (3, 0)",
        "CREATE TABLE sink (id INT PRIMARY KEY, a VARCHAR, b VARCHAR, c VARCHAR)",
        "CREATE VIEW million AS SELECT x AS id FROM SYSTEM_RANGE(1, 1000000)");
    Sql.run(admin, DamengDictionary.statements());
  }

  /** Makes the next so many updates of row 3 fail. */
  void fail(int times, int errorCode) {
    code = errorCode;
    faults.set(times);
  }

  void beforeExecute(Hook hook) {
    beforeExecute = hook;
  }

  void run(String sql) throws SQLException {
    Sql.run(admin, sql);
  }

  List<Long> rows() throws SQLException {
    return Sql.numbers(admin, "SELECT n FROM item ORDER BY id");
  }

  Connection vendorTransaction() throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    return connection;
  }

  Connection lockstepTransaction(String... settings) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("lockstep.gate", "off");
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      properties.setProperty(
          "lockstep." + setting.substring(0, equals), setting.substring(equals + 1));
    }
    DataSource source = Proxies.of(DataSource.class, (method, arguments) -> connect());
    Connection connection = LockstepDataSource.wrap(source, properties).getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  @Override
  public void close() throws SQLException {
    Sql.run(admin, "SHUTDOWN");
  }

  private Connection connect() throws SQLException {
    Connection real = h2.getConnection();
    return Proxies.of(
        Connection.class,
        (method, arguments) -> {
          Object result = method.invoke(real, arguments);
          if (result instanceof DatabaseMetaData metaData) {
            return Proxies.of(
                DatabaseMetaData.class,
                (m, a) ->
                    m.getName().equals("getDatabaseProductName")
                        ? "DM DBMS"
                        : m.invoke(metaData, a));
          } else if (result instanceof PreparedStatement statement) {
            return Proxies.of(
                PreparedStatement.class, new Faulty(statement, (String) arguments[0]));
          }
          return result;
        });
  }

  /** A prepared statement. Only a batch of {@code item} is kept, as its one parameter's values. */
  private final class Faulty implements Proxies.Handler {
    private final PreparedStatement real;
    private final String sql;
    private final boolean sink;
    private final List<Object> batch = new ArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private int batchSize;
    private Object id;

    Faulty(PreparedStatement real, String sql) {
      this.real = real;
      this.sql = sql;
      sink = sql.contains(" sink ");
      openStatements.incrementAndGet();
    }

    @Override
    public Object handle(Method method, Object[] arguments) throws Throwable {
      switch (method.getName()) {
        case "setObject" -> id = arguments[1];
        case "close" -> openStatements.addAndGet(closed.getAndSet(true) ? 0 : -1);
        case "executeQuery" -> beforeExecute.run(sql);
        case "executeUpdate" -> {
          return update(id);
        }
        case "addBatch" -> {
          batchSize++;
          return sink || batch.add(id);
        }
        case "clearBatch" -> clearBatch();
        case "executeBatch" -> {
          return runBatch();
        }
        default -> {}
      }
      return sink && method.getName().startsWith("set") ? null : method.invoke(real, arguments);
    }

    private int[] runBatch() throws SQLException {
      int[] counts = new int[batchSize];
      int done = 0;
      try {
        for (; done < counts.length; done++) {
          counts[done] = update(sink ? null : batch.get(done));
        }
        return counts;
      } catch (SQLException e) {
        throw new BatchUpdateException(
            e.getMessage(), e.getSQLState(), e.getErrorCode(), Arrays.copyOf(counts, done));
      } finally {
        clearBatch();
      }
    }

    private void clearBatch() {
      batch.clear();
      batchSize = 0;
    }

    private int update(Object row) throws SQLException {
      if (sink) {
        return 1;
      }
      beforeExecute.run(sql);
      if (Objects.equals(row, 3) && faults.getAndDecrement() > 0) {
        SQLException failure = new SQLException(code == DEADLOCK ? "死锁" : "锁超时", "22000", code);
        thrown.add(failure);
        throw failure;
      }
      real.setObject(1, row);
      return real.executeUpdate();
    }
  }
}
