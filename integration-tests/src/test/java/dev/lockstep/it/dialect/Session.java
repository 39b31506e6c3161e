package dev.lockstep.it.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.query.Parameter;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;

/** A vendor's connection with its dialect, and short ways to ask it. */
record Session(Connection connection, QueryRunner own, Dialect dialect) {
  static Session on(Connection connection) throws SQLException {
    QueryRunner own = new QueryRunner(connection);
    return new Session(connection, own, Dialects.of(own));
  }

  /** Gives the connection's metadata these answers. */
  static Session posing(Connection connection, Map<String, Object> answers) throws SQLException {
    DatabaseMetaData metaData =
        Disguise.of(DatabaseMetaData.class, connection.getMetaData(), answers);
    return on(Disguise.of(Connection.class, connection, Map.of("getMetaData", metaData)));
  }

  void run(String... statements) throws SQLException {
    Sql.run(connection, statements);
  }

  SQLException failureOf(String statement) {
    return catchThrowableOfType(SQLException.class, () -> run(statement));
  }

  TableId resolve(String table) throws SQLException {
    return dialect.catalog().resolve(TableName.parse(table, dialect.syntax(table)));
  }

  TableFacts facts(String table) throws SQLException {
    TableId id = resolve(table);
    TableFacts facts = dialect.catalog().describe(id);
    return facts == null || facts.key().isEmpty()
        ? facts
        : dialect
            .catalog()
            .verify(
                TableName.parse(table, dialect.syntax(table)), id, facts, true, Snapshot.UNUSED);
  }

  Undo undo(String table) throws SQLException {
    return dialect.catalog().undo(resolve(table), Snapshot.UNUSED);
  }

  List<String> key(String table) throws SQLException {
    return facts(table).key().stream().map(Column::name).toList();
  }

  ColumnType keyType(String table) throws SQLException {
    return facts(table).key().get(0).type();
  }

  List<TableFacts.Mark> marks(String table) throws SQLException {
    return Arrays.stream(TableFacts.Mark.values()).filter(facts(table)::is).toList();
  }

  List<String> columns(String table, Column.Mark mark) throws SQLException {
    return StreamSupport.stream(facts(table).columns().spliterator(), false)
        .filter(column -> column.is(mark))
        .map(Column::name)
        .toList();
  }

  /** Ranks values as keys of the table. */
  int[] rank(String table, Object... values) throws SQLException {
    String[] around = keyType(table).rankSql().split(ColumnType.VALUE, -1);
    assertThat(around).hasSize(2);
    List<Consumer<Query>> terms = new ArrayList<>();
    for (Object value : values) {
      Parameter parameter = (statement, index) -> statement.setObject(index, value);
      terms.add(query -> query.append(around[0]).append(parameter).append(around[1]));
    }
    return dialect.rank(terms);
  }

  AdvisoryLocks locks() {
    return dialect.advisoryLocks();
  }
}
