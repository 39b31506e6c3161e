package dev.lockstep.internal.dialect.h2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.TableName;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class H2ModesTest {
  @ParameterizedTest
  @CsvSource({
    "DATABASE_TO_LOWER=TRUE;MODE=PostgreSQL, item",
    "DATABASE_TO_LOWER=TRUE;MODE=MySQL;CASE_INSENSITIVE_IDENTIFIERS=TRUE, item",
    "DATABASE_TO_UPPER=FALSE;CASE_INSENSITIVE_IDENTIFIERS=TRUE, Item",
    "MODE=Oracle, ITEM",
    "MODE=MSSQLServer, ITEM"
  })
  void theCatalogWorksInEveryMode(String settings, String spelling) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:;" + settings)) {
      QueryRunner sql = new QueryRunner(connection);
      sql.execute(
          "CREATE TABLE Item (id INT, code VARCHAR(5), n INT UNIQUE, PRIMARY KEY (id, code))");
      Dialect dialect = Dialects.of(sql);

      TableId id = dialect.catalog().resolve(TableName.parse("iTEM", dialect.syntax("")));
      TableFacts facts = dialect.catalog().describe(id);

      assertThat(id.name()).isEqualTo(spelling);
      assertThat(facts.key())
          .map(column -> column.type().family())
          .containsExactly(Family.NUMBER, Family.TEXT);
      assertThat(facts.is(TableFacts.Mark.SECOND_UNIQUE)).isTrue();
      assertThat(dialect.catalog().undo(id, Snapshot.UNUSED)).isEqualTo(Undo.PLAIN);
      connection.setAutoCommit(false);
      assertThat(dialect.isIdle(false, false)).isTrue();
    }
  }

  @Test
  void unnamedDatabasesAreDifferentServers() throws SQLException {
    try (Connection one = DriverManager.getConnection("jdbc:h2:mem:");
        Connection two = DriverManager.getConnection("jdbc:h2:mem:")) {
      assertThat(Dialects.of(new QueryRunner(one)).server())
          .isNotEqualTo(Dialects.of(new QueryRunner(two)).server());
    }
  }
}
