package dev.lockstep.internal.statement;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The head of a byte stream, read ahead. Whoever reads {@link #open} sees the stream unchanged. */
public final class ByteSpool {
  private final byte[] head;
  private final @Nullable InputStream rest;
  private final @Nullable IOException failure;

  private ByteSpool(byte[] head, @Nullable InputStream rest, @Nullable IOException failure) {
    this.head = head;
    this.rest = rest;
    this.failure = failure;
  }

  /** Reads up to {@code length} bytes, or to the end, and stops once there is no more room. */
  public static ByteSpool read(InputStream in, long length, HeapAllowance room) {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    byte[] buffer = new byte[(int) Math.min(length, 2048)];
    try {
      while (room.holds(head.size())) {
        int wanted = (int) Math.min(buffer.length, length - head.size());
        int count = wanted == 0 ? -1 : in.read(buffer, 0, wanted);
        if (count < 0) {
          return new ByteSpool(head.toByteArray(), null, null);
        }
        head.write(buffer, 0, count);
      }
    } catch (IOException e) {
      return new ByteSpool(head.toByteArray(), in, e);
    }
    return new ByteSpool(head.toByteArray(), in, null);
  }

  /** The bytes of heap that the head takes. */
  long size() {
    return head.length;
  }

  /** All the bytes, or null if the stream was too long or failed. */
  public byte @Nullable [] content() {
    return rest == null ? head : null;
  }

  public InputStream open() {
    ByteArrayInputStream first = new ByteArrayInputStream(head);
    InputStream second = rest;
    if (second == null) {
      return first;
    }
    // SequenceInputStream would close the application's stream, which drivers do not.
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return source().read();
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        return source().read(buffer, offset, length);
      }

      @Override
      public void close() throws IOException {
        second.close();
      }

      private InputStream source() throws IOException {
        if (first.available() > 0) {
          return first;
        } else if (failure != null) {
          throw failure;
        }
        return second;
      }
    };
  }
}
