package dev.lockstep.internal.config;

import org.jspecify.annotations.Nullable;

/** A key is unknown, a value is bad or a file is unreadable. The message says which, and where. */
public final class SettingsException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String redacted;

  SettingsException(String message, String redacted) {
    this(message, redacted, null);
  }

  SettingsException(String message, String redacted, @Nullable Throwable cause) {
    super(message, cause);
    this.redacted = redacted;
  }

  /**
   * The message for readers outside the log. It quotes no unknown key and no path, since a stray
   * line or a mistyped URL may hold a password.
   */
  public String redacted() {
    return redacted;
  }
}
