package dev.lockstep.internal.query;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs Lockstep's statements on the vendor's connection. */
public final class QueryRunner {
  /** Reads the current row. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private volatile CallDeadline deadline = new CallDeadline(0);
  private Preparer preparer = new Preparer() {};

  public QueryRunner(Connection connection) {
    this.connection = connection;
  }

  public Connection connection() {
    return connection;
  }

  public Preparer preparer() {
    return preparer;
  }

  public void use(Preparer preparer) {
    this.preparer = preparer;
  }

  /** In milliseconds; zero if there is none. */
  public int networkTimeout() throws SQLException {
    try {
      return connection.getNetworkTimeout();
    } catch (SQLFeatureNotSupportedException | AbstractMethodError none) {
      return 0;
    }
  }

  /** The deadline of the call being served. */
  public CallDeadline deadline() {
    return deadline;
  }

  public void serve(CallDeadline deadline) {
    this.deadline = deadline;
  }

  /** Runs a query that the call's timeout and cancel apply to, and reads every row. */
  public <T> List<T> query(Query query, RowReader<T> reader) throws SQLException {
    return run(query, 0, PreparedStatement::executeQuery, reader);
  }

  /** Counts a query's rows. It must end within so many seconds too, unless that is zero. */
  public int count(Query query, int seconds) throws SQLException {
    return run(query, seconds, PreparedStatement::executeQuery, row -> true).size();
  }

  /**
   * Runs a write that is unlikely to come again. It must end within so many seconds too, unless
   * that is zero. Returns its count, or -1 if it gave a warning.
   */
  public int write(Query query, int seconds) throws SQLException {
    try (PreparedStatement statement = prepare(query)) {
      statement.setPoolable(false);
      query.bind(statement);
      return write(statement, seconds, statement::executeUpdate);
    }
  }

  /**
   * The same for a text with no parameters, on a plain statement of the application's. As after a
   * batch, it is left with no generated keys.
   */
  public int write(Statement plain, Query query, int seconds) throws SQLException {
    Statement statement = isDruid() ? plain.unwrap(Statement.class) : plain;
    int timeout = statement.getQueryTimeout();
    try {
      return write(
          statement,
          seconds,
          () -> statement.executeUpdate(query.sql(), Statement.RETURN_GENERATED_KEYS));
    } finally {
      if (!statement.isClosed()) {
        statement.setQueryTimeout(timeout);
        statement.clearWarnings();
      }
    }
  }

  private int write(Statement statement, int seconds, Work<Integer> execution) throws SQLException {
    Work<Integer> limited =
        () -> {
          if (seconds > 0) {
            statement.setQueryTimeout(Math.min(seconds, statement.getQueryTimeout()));
          }
          return execution.run();
        };
    int count = deadline.watch(statement, seconds, limited);
    return statement.getWarnings() == null ? count : -1;
  }

  /** Returns the query's first row, or null if it has none. */
  public <T> @Nullable T first(Query query, RowReader<T> reader) throws SQLException {
    List<T> rows = query(query, reader);
    return rows.isEmpty() ? null : rows.get(0);
  }

  /** Like {@link #query}, for a text whose query follows commands, all sent in one round trip. */
  public <T> List<T> queryAfterCommands(Query query, RowReader<T> reader) throws SQLException {
    return run(query, 0, QueryRunner::firstResult, reader);
  }

  /** Runs a text of several commands in one round trip, and counts the rows of all its queries. */
  public int countAll(Query query) throws SQLException {
    return runCommands(
        query,
        (statement, rows, count) ->
            rows ? count + readAll(statement.getResultSet(), row -> true).size() : count);
  }

  /** Runs a text whose last command is a write, in one round trip, and returns that one's count. */
  public int writeAfterCommands(Query query) throws SQLException {
    return runCommands(query, (statement, rows, count) -> statement.getUpdateCount());
  }

  private interface Counting {
    /** The count after the statement's current result, which may be rows. */
    int next(Statement statement, boolean rows, int count) throws SQLException;
  }

  private int runCommands(Query query, Counting counting) throws SQLException {
    try (PreparedStatement statement = prepare(query)) {
      query.bind(statement);
      return deadline.watch(
          statement,
          0,
          () -> {
            int count = 0;
            for (boolean rows = statement.execute();
                rows || statement.getUpdateCount() != -1;
                rows = statement.getMoreResults()) {
              count = counting.next(statement, rows, count);
            }
            return count;
          });
    }
  }

  /** Runs a query that never waits. It is not prepared, which would wipe the last warnings. */
  public <T> List<T> show(String sql, RowReader<T> reader) throws SQLException {
    try (Statement statement = unfiltered().createStatement()) {
      statement.setFetchSize(0); // For a default fetch size, Connector/J may prepare it after all.
      return readAll(statement.executeQuery(sql), reader);
    }
  }

  /** Runs a text that the server must see just once. The call's timeout and cancel apply. */
  public void runUnprepared(String sql) throws SQLException {
    try (Statement statement = unfiltered().createStatement()) {
      statement.setFetchSize(0);
      deadline.watch(statement, 0, () -> statement.execute(sql));
    }
  }

  /** Runs a statement that never waits and must run even for a cancelled call: a clean-up. */
  public void execute(String sql) throws SQLException {
    try (Statement statement = unfiltered().createStatement()) {
      statement.execute(sql);
    }
  }

  /** Like {@link #execute}, and returns whether the server gave a warning. */
  public boolean warns(String sql) throws SQLException {
    try (Statement statement = unfiltered().createStatement()) {
      statement.execute(sql);
      return statement.getWarnings() != null;
    }
  }

  /**
   * A Druid pool's wall filter would refuse Lockstep's SQL. Other pools must see it, since HikariCP
   * rolls a connection back on its return only if it saw a statement.
   */
  public Connection unfiltered() throws SQLException {
    return isDruid() && !connection.isClosed() ? connection.unwrap(Connection.class) : connection;
  }

  private boolean isDruid() {
    return connection.getClass().getName().startsWith("com.alibaba.druid.");
  }

  private interface Execution {
    ResultSet on(PreparedStatement statement) throws SQLException;
  }

  private <T> List<T> run(Query query, int seconds, Execution execution, RowReader<T> reader)
      throws SQLException {
    try (PreparedStatement statement = prepare(query)) {
      query.bind(statement);
      Work<List<T>> read =
          () -> {
            if (seconds > 0) {
              statement.setQueryTimeout(Math.min(seconds, statement.getQueryTimeout()));
            }
            return readAll(execution.on(statement), reader);
          };
      return deadline.watch(statement, seconds, read);
    }
  }

  private PreparedStatement prepare(Query query) throws SQLException {
    return preparer.open(query.sql(), () -> unfiltered().prepareStatement(query.sql()));
  }

  private static ResultSet firstResult(PreparedStatement statement) throws SQLException {
    boolean hasRows = statement.execute();
    while (!hasRows) {
      if (statement.getUpdateCount() == -1) {
        throw new SQLException("A query of Lockstep's gave no result set");
      }
      hasRows = statement.getMoreResults();
    }
    return statement.getResultSet();
  }

  private static <T> List<T> readAll(ResultSet result, RowReader<T> reader) throws SQLException {
    List<T> rows = new ArrayList<>();
    try (result) {
      while (result.next()) {
        rows.add(reader.read(result));
      }
    }
    return rows;
  }
}
