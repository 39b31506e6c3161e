package dev.lockstep.internal.locking;

import dev.lockstep.internal.query.Query;
import org.jspecify.annotations.Nullable;

/** Some parts of a composite key, which are the key of another table. */
final class PartialKey implements Key {
  private final Key whole;
  private final int[] parts;

  PartialKey(Key whole, int[] parts) {
    this.whole = whole;
    this.parts = parts;
  }

  @Override
  public @Nullable Object object(int part) {
    return whole.object(parts[part]);
  }

  @Override
  public boolean plain(int part) {
    return whole.plain(parts[part]);
  }

  @Override
  public @Nullable String castType(int part) {
    return whole.castType(parts[part]);
  }

  @Override
  public boolean stored() {
    return whole.stored();
  }

  @Override
  public boolean canAppend(int part) {
    return whole.canAppend(parts[part]);
  }

  @Override
  public void append(int part, Query query) {
    whole.append(parts[part], query);
  }
}
