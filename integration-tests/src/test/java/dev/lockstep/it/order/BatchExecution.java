package dev.lockstep.it.order;

import dev.lockstep.it.support.Proxies;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.ibatis.builder.StaticSqlSource;
import org.apache.ibatis.executor.BatchExecutor;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.SqlCommandType;
import org.apache.ibatis.mapping.StatementType;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.transaction.jdbc.JdbcTransaction;

/** Runs a test's own JDBC calls from inside MyBatis's batch executor, as it fills or flushes. */
final class BatchExecution {
  interface Calls {
    void make() throws SQLException;
  }

  private static final Configuration CONFIGURATION = new Configuration();
  private static final MappedStatement WRITE =
      new MappedStatement.Builder(
              CONFIGURATION, "write", new StaticSqlSource(CONFIGURATION, ""), SqlCommandType.UPDATE)
          .statementType(StatementType.STATEMENT)
          .build();

  private BatchExecution() {}

  static void filling(Calls calls) throws SQLException {
    runAt("addBatch", calls);
  }

  static void flushing(Calls calls) throws SQLException {
    runAt("executeBatch", calls);
  }

  /** Adds an entry as MyBatis would. */
  static void add(PreparedStatement statement, Object... values) throws SQLException {
    filling(() -> Items.add(statement, values));
  }

  /** Runs the batches in one flush, and returns their counts. */
  static List<int[]> flush(List<PreparedStatement> statements) throws SQLException {
    List<int[]> counts = new ArrayList<>();
    flushing(
        () -> {
          for (PreparedStatement statement : statements) {
            counts.add(statement.executeBatch());
          }
        });
    return counts;
  }

  private static void runAt(String step, Calls calls) throws SQLException {
    SQLException[] failure = {null};
    Statement statement =
        Proxies.of(
            Statement.class,
            (method, args) -> {
              try {
                if (method.getName().equals(step)) {
                  calls.make();
                }
              } catch (SQLException e) {
                failure[0] = e;
              }
              return method.getName().equals("getQueryTimeout") ? 0 : null;
            });
    Connection connection = Proxies.of(Connection.class, (method, args) -> statement);
    BatchExecutor executor = new BatchExecutor(CONFIGURATION, new JdbcTransaction(connection));
    executor.doUpdate(WRITE, null);
    executor.doFlushStatements(false);
    if (failure[0] != null) {
      throw failure[0];
    }
  }
}
