package dev.lockstep.internal.view;

import dev.lockstep.internal.config.Settings;
import java.util.Locale;

/** How much Lockstep does under some settings. */
public enum Mode {
  ON,
  OBSERVE,
  OFF;

  static Mode of(Settings settings) {
    return !settings.enabled() ? OFF : settings.observe() ? OBSERVE : ON;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
