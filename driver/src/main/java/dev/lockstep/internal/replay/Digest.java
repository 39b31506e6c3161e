package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.statement.ByteSpool;
import dev.lockstep.internal.statement.Copies;
import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.statement.Lobs;
import dev.lockstep.internal.statement.TextSpool;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A SHA-256 of a sequence of values, or their very bytes if those are few. Each is framed by its
 * type and its length, so no two sequences give the same bytes.
 *
 * <p>It can be asked to keep those bytes, value by value, for as long as there is room.
 */
final class Digest {
  /** An offset among so many bytes, and the first few, fits in a char. */
  static final int MAX_KEPT = 60 << 10;

  private static final int BUFFER = 512;

  /**
   * The buffer's first size. So few bytes are their own digest, which spares most queries a hash.
   */
  private static final int SHORT = 96;

  /** Copying a digest is much cheaper than looking its provider up. */
  private static final class Fresh {
    static final MessageDigest SHA = newSha();
  }

  private static final char[] NO_ENDS = {};
  private static final int LONG_DIGITS = 18;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private enum Tag {
    NULL,
    LATIN_TEXT,
    TEXT,
    INT,
    TINY_LONG,
    SMALL_LONG,
    LONG,
    TRUE,
    FALSE,
    DOUBLE,
    DECIMAL,
    DAY,
    LOCAL_TIME,
    BYTES,
    DATE,
    NAMED,
    ARRAY,
    MAP,
    FAILURE
  }

  /** The bytes of {@code true}. */
  static final ByteBuffer TRUE = bytesOfTrue();

  private @Nullable MessageDigest sha;

  /** Asked for so many more bytes, or told of fewer. Null unless the values are being kept. */
  private @Nullable IntPredicate keepRoom;

  /** Where each kept value ends in the buffer. */
  private char[] ends = NO_ENDS;

  private int values;
  private int reserved;

  private byte[] buffer = new byte[SHORT];
  private int used;

  /** For a LOB, which is read whole to be compared. */
  private final HeapAllowance lobRoom;

  private @Nullable SQLException readFailure;

  Digest(HeapAllowance lobRoom) {
    this.lobRoom = lobRoom;
  }

  /** Keeps the values that follow. The room must never grant more than {@link #MAX_KEPT} in all. */
  void keep(IntPredicate room) {
    keepRoom = room;
  }

  boolean isKeeping() {
    return keepRoom != null;
  }

  /** Marks the end of what one call has added. */
  void endValue() {
    if (keepRoom != null && values == ends.length) {
      int length = Math.max(16, 2 * values);
      ends = reserve(Character.BYTES * (length - values)) ? Arrays.copyOf(ends, length) : ends;
    }
    if (keepRoom != null) {
      ends[values++] = (char) used;
    }
  }

  /** The bytes of each value that was kept. */
  List<ByteBuffer> kept() {
    List<ByteBuffer> kept = new ArrayList<>(values);
    for (int i = 0, start = 0; i < values; start = ends[i++]) {
      kept.add(ByteBuffer.wrap(buffer, start, ends[i] - start));
    }
    return kept;
  }

  void stopKeeping() {
    if (keepRoom != null) {
      var unused = keepRoom.test(-reserved);
    }
    keepRoom = null;
    ends = NO_ENDS;
    values = 0;
    if (buffer.length > BUFFER && used > SHORT) {
      // Nothing counts the grown buffer any more.
      var unused = flush();
    }
  }

  private boolean reserve(int bytes) {
    if (keepRoom != null && keepRoom.test(bytes)) {
      reserved += bytes;
      return true;
    }
    stopKeeping();
    return false;
  }

  private static ByteBuffer bytesOfTrue() {
    Digest digest = new Digest(bytes -> false);
    digest.addBoolean(true);
    return ByteBuffer.wrap(digest.finish());
  }

  /** What reading a LOB or an array threw, if that is why it could not be added. */
  @Nullable SQLException readFailure() {
    return readFailure;
  }

  /** Adds a value; returns false if it is of a kind that cannot be compared. */
  boolean add(@Nullable Object value) {
    if (value == null) {
      tag(Tag.NULL, 0);
    } else if (value instanceof String) {
      text((String) value);
    } else if (value instanceof Integer) {
      put(Tag.INT, (Integer) value);
    } else if (value instanceof Long) {
      addLong((Long) value);
    } else if (value instanceof Boolean) {
      addBoolean((Boolean) value);
    } else if (value instanceof BigDecimal && isShort((BigDecimal) value)) {
      int scale = ((BigDecimal) value).scale();
      put(Tag.DECIMAL, (byte) scale);
      addLong(((BigDecimal) value).scaleByPowerOfTen(scale).longValue());
    } else {
      return addRarer(value);
    }
    return true;
  }

  private static boolean isShort(BigDecimal value) {
    return value.scale() == (byte) value.scale() && value.precision() <= LONG_DIGITS;
  }

  /** The same as {@link #add}, without the boxing. */
  void addLong(long value) {
    if (value == (byte) value) {
      put(Tag.TINY_LONG, (byte) value);
    } else if (value == (int) value) {
      put(Tag.SMALL_LONG, (int) value);
    } else {
      put(Tag.LONG, value);
    }
  }

  void addBoolean(boolean value) {
    tag(value ? Tag.TRUE : Tag.FALSE, 0);
  }

  /** Kept apart so that {@link #add} stays small enough to be inlined into every getter. */
  @SuppressWarnings("JavaUtilDate") // JDBC's date types extend it.
  private boolean addRarer(Object value) {
    if (value instanceof LocalDate) {
      put(Tag.DAY, ((LocalDate) value).toEpochDay());
    } else if (value instanceof LocalDateTime) {
      put(Tag.LOCAL_TIME, ((LocalDateTime) value).toLocalTime().toNanoOfDay());
      put(Tag.DAY, ((LocalDateTime) value).toLocalDate().toEpochDay());
    } else if (value instanceof Double) {
      put(Tag.DOUBLE, Double.doubleToLongBits((Double) value));
    } else if (value instanceof byte[]) {
      put(Tag.BYTES, ((byte[]) value).length);
      addBytes((byte[]) value);
    } else if (value instanceof Date) {
      put(Tag.DATE, ((Date) value).getTime());
      put(Tag.DATE, value instanceof Timestamp ? ((Timestamp) value).getNanos() : -1);
    } else if (Copies.isImmutable(value) || Copies.isTextObject(value)) {
      tag(Tag.NAMED, 0);
      text(value.getClass().getName());
      // A text object that holds SQL NULL has no text.
      return add(value.toString());
    } else {
      return addComposite(value);
    }
    return true;
  }

  /** A getter that throws shows the application something too. */
  void addFailure(Exception failure) {
    tag(Tag.FAILURE, 0);
    text(failure.getClass().getName() + ": " + failure.getMessage());
  }

  /** The digest of what has been added so far; more may follow. */
  byte[] soFar() {
    if (sha == null && used <= SHORT) {
      return Arrays.copyOf(buffer, used);
    }
    MessageDigest hash = copy(sha == null ? Fresh.SHA : sha);
    hash.update(buffer, 0, used);
    return hash.digest();
  }

  /** The digest of all that was added; nothing may follow. */
  byte[] finish() {
    stopKeeping();
    return sha == null ? soFar() : flush().digest();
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
    try {
      Object content = content(value);
      return content != null && add(content);
    } catch (SQLException e) {
      readFailure = e;
      return false;
    } catch (RuntimeException unreadable) {
      return false;
    }
  }

  private @Nullable Object content(Object value) throws SQLException {
    if (value instanceof ByteSpool) {
      return ((ByteSpool) value).content();
    } else if (value instanceof TextSpool) {
      return ((TextSpool) value).content();
    } else if (Dialects.isDetachedLob(value.getClass())) {
      // Any other LOB may stand for an object on the server, which could be written to unseen.
      return value instanceof Blob
          ? Lobs.content((Blob) value, lobRoom)
          : Lobs.content((Clob) value, lobRoom);
    }
    return value instanceof java.sql.Array ? ((java.sql.Array) value).getArray() : null;
  }

  /** Short Latin-1 text, which most is, takes a byte for each character; other text takes two. */
  private void text(String text) {
    int length = text.length();
    if (length <= 0xFF) {
      int at = tag(Tag.LATIN_TEXT, 1 + length);
      byte[] bytes = buffer;
      bytes[at] = (byte) length;
      int bits = 0;
      for (int i = 0; i < length; i++) {
        char c = text.charAt(i);
        bits |= c;
        bytes[at + 1 + i] = (byte) c;
      }
      if (bits <= 0xFF) {

        return;
      }
      used = at - 1;
    }
    wideText(text);
  }

  private void wideText(String text) {
    put(Tag.TEXT, text.length());
    for (int i = 0; i < text.length(); i++) {
      int at = room(Character.BYTES);
      buffer[at] = (byte) text.charAt(i);
      buffer[at + 1] = (byte) (text.charAt(i) >> Byte.SIZE);
    }
  }

  /** Writes a tag and takes room for a value after it; returns where the value goes. */
  @SuppressWarnings("EnumOrdinal") // A digest never outlives the process.
  private int tag(Tag tag, int valueBytes) {
    int at = room(1 + valueBytes);
    buffer[at] = (byte) tag.ordinal();
    return at + 1;
  }

  private void put(Tag tag, byte value) {
    int at = tag(tag, 1);
    buffer[at] = value;
  }

  private void put(Tag tag, int value) {
    int at = tag(tag, Integer.BYTES);
    INTS.set(buffer, at, value);
  }

  private void put(Tag tag, long value) {
    int at = tag(tag, Long.BYTES);
    LONGS.set(buffer, at, value);
  }

  /** Takes so many bytes of the buffer, and returns where they start. */
  private int room(int bytes) {
    if (!fits(bytes)) {
      flush();
    }
    used += bytes;
    return used - bytes;
  }

  private boolean fits(int bytes) {
    return buffer.length - used >= bytes || (keepRoom != null && grow(bytes));
  }

  private boolean grow(int bytes) {
    int more = Math.max(bytes, buffer.length / 2);
    buffer = reserve(more) ? Arrays.copyOf(buffer, buffer.length + more) : buffer;
    return keepRoom != null;
  }

  private void addBytes(byte[] bytes) {
    if (fits(bytes.length)) {
      System.arraycopy(bytes, 0, buffer, used, bytes.length);
      used += bytes.length;
    } else {
      flush().update(bytes);
    }
  }

  private MessageDigest flush() {
    MessageDigest hash = sha == null ? copy(Fresh.SHA) : sha;
    hash.update(buffer, 0, used);
    used = 0;
    if (sha == null) {
      sha = hash;
      buffer = new byte[BUFFER];
    }
    return hash;
  }

  private static MessageDigest copy(MessageDigest digest) {
    try {
      return (MessageDigest) digest.clone();
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException("This SHA-256 provider cannot copy a digest", e);
    }
  }

  private static MessageDigest newSha() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
