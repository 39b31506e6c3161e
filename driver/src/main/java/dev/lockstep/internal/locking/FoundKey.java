package dev.lockstep.internal.locking;

import dev.lockstep.internal.query.Query;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key made of the objects that the driver returned for it. */
final class FoundKey implements Key {
  private final List<Object> values;

  FoundKey(List<Object> values) {
    this.values = values;
  }

  @Override
  public Object object(int part) {
    return values.get(part);
  }

  @Override
  public boolean plain(int part) {
    return true;
  }

  @Override
  public @Nullable String castType(int part) {
    return null;
  }

  @Override
  public boolean stored() {
    return false;
  }

  @Override
  public boolean canAppend(int part) {
    return true;
  }

  @Override
  public void append(int part, Query query) {
    query.append((statement, index) -> statement.setObject(index, values.get(part)));
  }
}
