package dev.lockstep.internal.view;

import dev.lockstep.internal.session.LiveSettings;

/** Whether anything in this process goes through Lockstep. */
public final class Usage {
  private static volatile boolean wrapped;

  private Usage() {}

  /** Notes a {@code LockstepDataSource}, which may not connect for a long time. */
  public static void dataSourceWrapped() {
    wrapped = true;
  }

  public static boolean any() {
    return wrapped || !LiveSettings.inUse().isEmpty();
  }
}
