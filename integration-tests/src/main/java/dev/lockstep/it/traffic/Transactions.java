package dev.lockstep.it.traffic;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** An application, whose transaction of a given number always writes the same rows. */
public interface Transactions extends AutoCloseable {
  /** The statements of the transaction with a given number. */
  @FunctionalInterface
  interface Statements {
    void run(Connection connection, int number) throws SQLException;
  }

  /** An application in plain JDBC. */
  static Transactions of(DataSource pool, Statements statements) {
    return number -> {
      try (Connection connection = pool.getConnection()) {
        if (connection.getAutoCommit()) {
          connection.setAutoCommit(false);
        }
        try {
          statements.run(connection, number);
          connection.commit();
        } catch (SQLException e) {
          connection.rollback();
          throw e;
        }
      }
    };
  }

  /** Commits the transaction, or rolls it back and throws. */
  void run(int number) throws SQLException;

  /** The same application, which closes this when it is closed. */
  default Transactions closing(AutoCloseable resource) {
    return new Transactions() {
      @Override
      public void run(int number) throws SQLException {
        Transactions.this.run(number);
      }

      @Override
      public void close() {
        try {
          resource.close();
        } catch (Exception e) {
          throw new IllegalStateException(e);
        }
      }
    };
  }

  @Override
  default void close() {}
}
