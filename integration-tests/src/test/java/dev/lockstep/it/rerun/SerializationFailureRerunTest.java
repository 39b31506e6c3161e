package dev.lockstep.it.rerun;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

class SerializationFailureRerunTest {
  @DatabaseTest({POSTGRESQL, MARIADB})
  void aNamedMethodIsCalledAgain(Database db, LogCapture log) throws Exception {
    db.run(
        "CREATE TABLE product (id INT PRIMARY KEY, stock INT)",
        "INSERT INTO product VALUES (1, 10)");
    Database way = db.withSettings(App.NAMED);
    String snapshots =
        db.target() == POSTGRESQL
            ? "SET default_transaction_isolation = 'repeatable read'"
            : "SET innodb_snapshot_isolation = ON";
    try (App app =
        App.jdbc(
            way,
            () -> {
              HikariDataSource pool = new HikariDataSource();
              pool.setJdbcUrl(way.lockstepUrl());
              pool.setUsername(way.user());
              pool.setPassword(way.password());
              pool.setConnectionInitSql(snapshots);
              return pool;
            })) {
      List<Integer> seen = new ArrayList<>();
      Background.Work sell =
          () -> {
            seen.add(
                app.jdbc.queryForObject("SELECT stock FROM product WHERE id = 1", Integer.class));
            if (seen.size() == 1) {
              db.run("UPDATE product SET stock = stock + 100");
            }
            app.jdbc.update(
                "UPDATE product SET stock = ? WHERE id = 1", seen.get(seen.size() - 1) - 1);
          };
      assertThatThrownBy(() -> app.unnamed.required(sell))
          .hasRootCauseInstanceOf(SQLException.class);
      seen.clear();

      app.named.required(sell);

      assertThat(seen).containsExactly(110, 210);
    }
    assertThat(db.number("SELECT stock FROM product")).isEqualTo(209);
    assertThat(log.info())
        .anyMatch(line -> line.startsWith("Serialization failure on product led to a rerun."));
  }
}
