package dev.lockstep.internal.statement;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads a LOB whole; gives null if there is no room for it. */
public final class Lobs {
  private Lobs() {}

  public static byte @Nullable [] content(Blob blob, HeapAllowance room) throws SQLException {
    long length = blob.length();
    if (length < 0 || length > Values.MAX_SIZE || !room.holds(length)) {
      return null;
    }
    return length == 0 ? new byte[0] : blob.getBytes(1, (int) length);
  }

  public static @Nullable String content(Clob clob, HeapAllowance room) throws SQLException {
    long length = clob.length();
    if (length < 0 || length > Values.MAX_SIZE || !room.holds(2 * length)) {
      return null;
    }
    return length == 0 ? "" : clob.getSubString(1, (int) length);
  }
}
