package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The time of the first batch on a table, which reads its facts, as the server's tables grow. */
final class FirstBatch {
  /** Each is measured once, since only its first batch counts. The first few warm the JVM up. */
  private static final int MEASURED = 15;

  private static final int WARM_UPS = 10;

  private final Database db;
  private int tables;

  FirstBatch(Database db) {
    this.db = db;
  }

  /** Adds tables until there are this many, each tenth with a foreign key, and times the last. */
  List<Double> millisWith(int total) throws SQLException {
    try (Connection admin = db.vendor()) {
      for (; tables < total; tables++) {
        String key =
            tables % 10 == 9 ? ", FOREIGN KEY (up) REFERENCES t%d (id)".formatted(tables - 1) : "";
        Sql.run(
            admin, "CREATE TABLE t%d (id INT PRIMARY KEY, n INT, up INT%s)".formatted(tables, key));
      }
    }
    if (db.target() == Target.POSTGRESQL) {
      db.run("ANALYZE");
    }
    List<Double> millis = new ArrayList<>();
    for (int table = total - WARM_UPS - MEASURED; table < total; table++) {
      db.run("INSERT INTO t%d (id, n) VALUES (1, 0), (2, 0)".formatted(table));
      try (Connection tenant = db.lockstepTransaction()) {
        long start = System.nanoTime();
        int[] counts =
            Sql.batch(
                tenant,
                "DELETE FROM t%d WHERE id = ?".formatted(table),
                List.of(List.of(2), List.of(1)));
        millis.add((System.nanoTime() - start) / 1e6);
        tenant.commit();
        Table.require(Arrays.equals(counts, new int[] {1, 1}));
      }
    }
    return millis.subList(WARM_UPS, millis.size());
  }
}
