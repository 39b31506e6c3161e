package dev.lockstep.it.replay;

import dev.lockstep.it.support.Background;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CyclicBarrier;

/** Holds many large transactions open at once, on the URL, user and password that it is given. */
final class OpenTransactions {
  static final int TRANSACTIONS = 20;
  static final int ROWS = 300;
  static final int ROW_BYTES = 20_000;

  private OpenTransactions() {}

  public static void main(String[] arguments) throws Exception {
    CyclicBarrier allWritten = new CyclicBarrier(TRANSACTIONS);
    Background.inParallel(
        TRANSACTIONS,
        Duration.ofMinutes(5),
        thread -> {
          try (Connection app =
              DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
            app.setAutoCommit(false);
            write(app, thread);
            allWritten.await();
            app.commit();
          }
        });
  }

  private static void write(Connection app, int thread) throws SQLException {
    try (PreparedStatement insert = app.prepareStatement("INSERT INTO sizes VALUES (LENGTH(?))")) {
      for (int row = 1; row <= ROWS; row++) {
        switch (thread % 3) {
          case 0 -> insert.setString(1, "x".repeat(ROW_BYTES));
          case 1 -> insert.setBytes(1, new byte[ROW_BYTES]);
          default ->
              insert.setBinaryStream(1, new ByteArrayInputStream(new byte[ROW_BYTES]), ROW_BYTES);
        }
        if (thread % 2 == 0) {
          insert.executeUpdate();
        } else {
          insert.addBatch();
          if (row % 5 == 0) {
            insert.executeBatch();
          }
        }
      }
    }
  }
}
