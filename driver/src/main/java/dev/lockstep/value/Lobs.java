package dev.lockstep.value;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads a LOB whole, if it fits in so many bytes of heap and can be read. */
public final class Lobs {
  private Lobs() {}

  public static byte @Nullable [] content(Blob blob, long limit) {
    try {
      long length = blob.length();
      if (length < 0 || length > limit) {
        return null;
      }
      return length == 0 ? new byte[0] : blob.getBytes(1, (int) length);
    } catch (SQLException | RuntimeException unreadable) {
      return null;
    }
  }

  public static @Nullable String content(Clob clob, long limit) {
    try {
      long length = clob.length();
      if (length < 0 || length > limit / 2) {
        return null;
      }
      return length == 0 ? "" : clob.getSubString(1, (int) length);
    } catch (SQLException | RuntimeException unreadable) {
      return null;
    }
  }
}
