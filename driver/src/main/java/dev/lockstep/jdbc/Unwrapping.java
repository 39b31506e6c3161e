package dev.lockstep.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;

/** The one way in which an object of the vendor's driver reaches the application. */
final class Unwrapping {
  /** Told that the application can now run SQL that Lockstep does not see. */
  @FunctionalInterface
  interface Listener {
    void unwrapped() throws SQLException;
  }

  private Unwrapping() {}

  static <T> T unwrap(Wrapper self, Wrapper delegate, Class<T> type, Listener listener)
      throws SQLException {
    if (type.isInstance(self)) {
      return type.cast(self);
    }
    T vendors = delegate.unwrap(type);
    listener.unwrapped();
    return vendors;
  }

  static boolean isWrapperFor(Wrapper self, Wrapper delegate, Class<?> type) throws SQLException {
    return type.isInstance(self) || delegate.isWrapperFor(type);
  }
}
