package dev.lockstep.internal.config;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings in force for one table. {@link Setting} describes each. */
public final class TableSettings {
  private final boolean enabled;
  private final boolean order;
  private final CollapseSetting collapse;
  private final boolean fuse;
  private final boolean retry;
  private final boolean prevent;
  private final boolean lockLoaded;
  private final boolean resolveKeys;
  private final boolean isolateFailures;
  private final int chunkSize;
  private final GateSetting gate;
  private final @Nullable Parent parent;

  TableSettings(Map<Setting<?>, String> values, @Nullable Parent parent) {
    enabled = Setting.ENABLED.valueIn(values);
    order = Setting.ORDER.valueIn(values);
    collapse = Setting.COLLAPSE.valueIn(values);
    fuse = Setting.FUSE.valueIn(values);
    retry = Setting.RETRY.valueIn(values);
    prevent = Setting.PREVENT.valueIn(values);
    lockLoaded = Setting.LOCK_LOADED.valueIn(values);
    resolveKeys = Setting.RESOLVE_KEYS.valueIn(values);
    isolateFailures = Setting.ISOLATE_FAILURES.valueIn(values);
    chunkSize = Setting.CHUNK_SIZE.valueIn(values);
    gate = Setting.GATE.valueIn(values);
    this.parent = parent;
  }

  public boolean enabled() {
    return enabled;
  }

  public boolean order() {
    return order;
  }

  public CollapseSetting collapse() {
    return collapse;
  }

  public boolean fuse() {
    return fuse;
  }

  public boolean retry() {
    return retry;
  }

  public boolean prevent() {
    return prevent;
  }

  /** Whether transactions on the table may be made to take learned turns. */
  public boolean allowsTurns() {
    return enabled() && !gate().isOff();
  }

  public boolean lockLoaded() {
    return lockLoaded;
  }

  public boolean resolveKeys() {
    return resolveKeys;
  }

  public boolean isolateFailures() {
    return isolateFailures;
  }

  /** Zero for the whole batch. */
  public int chunkSize() {
    return chunkSize;
  }

  public GateSetting gate() {
    return gate;
  }

  public @Nullable Parent parent() {
    return parent;
  }

  boolean hasRecipe() {
    return parent != null || resolveKeys || isolateFailures || chunkSize > 0;
  }
}
