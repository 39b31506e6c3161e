package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.Parameter;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A stream, a LOB or an SQL array, whose content is kept so that a new one can be made. */
final class Rebuilt extends Value {
  private final Parameter rebuild;
  private final long size;
  private final boolean readOnce;
  private boolean used;

  Rebuilt(Parameter rebuild, long size, boolean readOnce) {
    this.rebuild = rebuild;
    this.size = size;
    this.readOnce = readOnce;
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    rebuild.bind(statement, index);
  }

  @Override
  public Object object() {
    return this;
  }

  @Override
  public long size() {
    return 128 + size;
  }

  @Override
  public long givenSize() {
    return size;
  }

  /** Drivers disagree on what a stream sends the second time, so only its first use repeats. */
  @Override
  public boolean use() {
    boolean spent = readOnce && used;
    used = true;
    return !spent;
  }
}
