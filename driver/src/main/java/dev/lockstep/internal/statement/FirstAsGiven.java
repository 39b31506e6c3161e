package dev.lockstep.internal.statement;

import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A value whose first binding is the application's own object, and later ones a rebuilt one. */
final class FirstAsGiven extends Value {
  private final Value first;
  private final Value later;

  FirstAsGiven(Value first, Value later) {
    this.first = first;
    this.later = later;
  }

  @Override
  public void bindFirst(PreparedStatement statement, int index) throws SQLException {
    first.bind(statement, index);
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    later.bind(statement, index);
  }

  @Override
  public Object object() {
    return this;
  }

  @Override
  public long copySize() {
    return later.copySize();
  }

  @Override
  public long size() {
    return 48 + later.size();
  }
}
