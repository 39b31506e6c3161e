package dev.lockstep.replay;

import dev.lockstep.value.ByteSpool;
import dev.lockstep.value.Copies;
import dev.lockstep.value.Lobs;
import dev.lockstep.value.TextSpool;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.Date;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A SHA-256 of a sequence of values. Each is framed by its type and its length, so no two sequences
 * give the same bytes.
 */
final class Digest {
  private static final int BUFFER = 256;

  /**
   * The LOBs that are known to be copies. Any other may stand for an object on the server, which
   * the application could write to unseen.
   */
  private static final Set<String> DETACHED_LOBS =
      Set.of(
          "com.mysql.cj.jdbc.Blob",
          "com.mysql.cj.jdbc.Clob",
          "com.mysql.cj.jdbc.NClob",
          "org.mariadb.jdbc.MariaDbBlob",
          "org.mariadb.jdbc.MariaDbClob",
          "org.h2.jdbc.JdbcBlob",
          "org.h2.jdbc.JdbcClob");

  private enum Tag {
    NULL,
    TEXT,
    INT,
    LONG,
    TRUE,
    FALSE,
    DOUBLE,
    BYTES,
    DATE,
    NAMED,
    ARRAY,
    MAP,
    FAILURE
  }

  private final MessageDigest sha = newSha();
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER);

  /** The largest LOB that is read to be compared. */
  private final long lobLimit;

  Digest(long lobLimit) {
    this.lobLimit = lobLimit;
  }

  /** Adds a value; returns false if it is of a kind that cannot be compared. */
  @SuppressWarnings("JavaUtilDate") // JDBC's date types extend it.
  boolean add(@Nullable Object value) {
    if (value == null) {
      put(Tag.NULL);
    } else if (value instanceof String) {
      text(Tag.TEXT, (String) value);
    } else if (value instanceof Integer) {
      put(Tag.INT, (Integer) value);
    } else if (value instanceof Long) {
      put(Tag.LONG, (Long) value);
    } else if (value instanceof Boolean) {
      put((Boolean) value ? Tag.TRUE : Tag.FALSE);
    } else if (value instanceof Double) {
      put(Tag.DOUBLE, Double.doubleToLongBits((Double) value));
    } else if (value instanceof byte[]) {
      put(Tag.BYTES, ((byte[]) value).length);
      flush();
      sha.update((byte[]) value);
    } else if (value instanceof Date) {
      put(Tag.DATE, ((Date) value).getTime());
      put(Tag.DATE, value instanceof Timestamp ? ((Timestamp) value).getNanos() : -1);
    } else if (Copies.isImmutable(value) || Copies.isPgObject(value)) {
      text(Tag.NAMED, value.getClass().getName());
      // A PGobject that holds SQL NULL has no text.
      return add(value.toString());
    } else {
      return addComposite(value);
    }
    return true;
  }

  /** A getter that throws shows the application something too. */
  void addFailure(Exception failure) {
    text(Tag.FAILURE, failure.getClass().getName() + ": " + failure.getMessage());
  }

  /** The digest of what has been added so far; more may follow. */
  byte[] soFar() {
    flush();
    try {
      return ((MessageDigest) sha.clone()).digest();
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException("This SHA-256 provider cannot copy a digest", e);
    }
  }

  /** The digest of all that was added; nothing may follow. */
  byte[] finish() {
    flush();
    return sha.digest();
  }

  private boolean addComposite(Object value) {
    if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      put(Tag.ARRAY, length);
      boolean comparable = true;
      for (int i = 0; i < length && comparable; i++) {
        comparable = add(Array.get(value, i));
      }
      return comparable;
    } else if (value instanceof Map) {
      put(Tag.MAP, ((Map<?, ?>) value).size());
      return ((Map<?, ?>) value)
          .entrySet().stream().allMatch(entry -> add(entry.getKey()) && add(entry.getValue()));
    }
    Object content = content(value);
    return content != null && add(content);
  }

  private @Nullable Object content(Object value) {
    if (value instanceof ByteSpool) {
      return ((ByteSpool) value).content();
    } else if (value instanceof TextSpool) {
      return ((TextSpool) value).content();
    } else if (DETACHED_LOBS.contains(value.getClass().getName())) {
      return value instanceof Blob
          ? Lobs.content((Blob) value, lobLimit)
          : Lobs.content((Clob) value, lobLimit);
    }
    try {
      return value instanceof java.sql.Array ? ((java.sql.Array) value).getArray() : null;
    } catch (SQLException | RuntimeException unreadable) {
      return null;
    }
  }

  private void text(Tag tag, String text) {
    put(tag, text.length());
    for (int i = 0; i < text.length(); i++) {
      room(Character.BYTES).putChar(text.charAt(i));
    }
  }

  private void put(Tag tag) {
    room(1).put(code(tag));
  }

  private void put(Tag tag, int value) {
    room(1 + Integer.BYTES).put(code(tag)).putInt(value);
  }

  private void put(Tag tag, long value) {
    room(1 + Long.BYTES).put(code(tag)).putLong(value);
  }

  @SuppressWarnings("EnumOrdinal") // A digest never outlives the process.
  private static byte code(Tag tag) {
    return (byte) tag.ordinal();
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      flush();
    }
    return buffer;
  }

  private void flush() {
    sha.update(buffer.array(), 0, buffer.position());
    buffer.clear();
  }

  private static MessageDigest newSha() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
