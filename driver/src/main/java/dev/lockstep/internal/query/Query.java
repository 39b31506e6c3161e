package dev.lockstep.internal.query;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** SQL text being put together with its parameters. */
public final class Query {
  /** Well under the 32,767 parameters that every driver takes. */
  private static final int FULL = 15_000;

  private final StringBuilder text = new StringBuilder();
  private final List<Parameter> parameters = new ArrayList<>();

  /** Starts a query whose placeholders so far all take text. */
  public Query(String sql, String... values) {
    text.append(sql);
    for (String value : values) {
      parameters.add((statement, index) -> statement.setString(index, value));
    }
  }

  public Query append(String sql) {
    text.append(sql);
    return this;
  }

  public Query append(Query other) {
    text.append(other.text);
    parameters.addAll(other.parameters);
    return this;
  }

  /** Appends a placeholder for the parameter. */
  public Query append(Parameter parameter) {
    text.append('?');
    parameters.add(parameter);
    return this;
  }

  /** Whether the query should take no more parameters. */
  public boolean isFull() {
    return parameters.size() >= FULL;
  }

  String sql() {
    return text.toString();
  }

  void bind(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < parameters.size(); i++) {
      parameters.get(i).bind(statement, i + 1);
    }
  }
}
