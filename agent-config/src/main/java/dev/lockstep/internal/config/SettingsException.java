package dev.lockstep.internal.config;

/** A key is unknown, a value is bad or a file is unreadable. The message says which, and where. */
public final class SettingsException extends Exception {
  private static final long serialVersionUID = 1L;

  SettingsException(String message) {
    super(message);
  }

  SettingsException(String message, Throwable cause) {
    super(message, cause);
  }
}
