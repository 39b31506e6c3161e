package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.Parameter;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A stream, a LOB or an SQL array, whose content is kept so that a new one can be made. */
final class Rebuilt extends Value {
  private final Parameter rebuild;
  private final long size;
  private final boolean readOnce;

  /** The application's object, if the first binding is to be of that and not of a new one. */
  private final @Nullable Value first;

  private boolean used;

  Rebuilt(Parameter rebuild, long size, boolean readOnce, @Nullable Value first) {
    this.rebuild = rebuild;
    this.size = size;
    this.readOnce = readOnce;
    this.first = first;
  }

  @Override
  public void bindFirst(PreparedStatement statement, int index) throws SQLException {
    (first == null ? rebuild : first).bind(statement, index);
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    rebuild.bind(statement, index);
  }

  @Override
  public long size() {
    return (first == null ? 128 : 176) + size;
  }

  @Override
  public long copySize() {
    return size;
  }

  @Override
  public long givenSize() {
    return first == null ? size : 0;
  }

  /** Drivers disagree on what a stream sends the second time, so only its first use repeats. */
  @Override
  public boolean use() {
    boolean spent = readOnce && used;
    used = true;
    return !spent;
  }
}
