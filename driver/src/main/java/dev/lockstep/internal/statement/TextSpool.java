package dev.lockstep.internal.statement;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import org.jspecify.annotations.Nullable;

/** The head of a character stream, read ahead. Whoever reads {@link #open} sees it unchanged. */
public final class TextSpool {
  private final String head;
  private final @Nullable Reader rest;
  private final @Nullable IOException failure;

  private TextSpool(String head, @Nullable Reader rest, @Nullable IOException failure) {
    this.head = head;
    this.rest = rest;
    this.failure = failure;
  }

  /** Reads up to {@code length} characters, or to the end, and stops once there is no more room. */
  public static TextSpool read(Reader in, long length, HeapAllowance room) {
    StringBuilder head = new StringBuilder();
    char[] buffer = new char[(int) Math.min(length, 1024)];
    try {
      while (room.holds(2L * head.length())) {
        int wanted = (int) Math.min(buffer.length, length - head.length());
        int count = wanted == 0 ? -1 : in.read(buffer, 0, wanted);
        if (count < 0) {
          return new TextSpool(head.toString(), null, null);
        }
        head.append(buffer, 0, count);
      }
    } catch (IOException e) {
      return new TextSpool(head.toString(), in, e);
    }
    return new TextSpool(head.toString(), in, null);
  }

  /** About how many bytes of heap the head takes. */
  long size() {
    return Copies.size(head);
  }

  /** All the text, or null if the stream was too long or failed. */
  public @Nullable String content() {
    return rest == null ? head : null;
  }

  public Reader open() {
    Reader first = new StringReader(head);
    Reader second = rest;
    if (second == null) {
      return first;
    }
    return new Reader() {
      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int count = first.read(buffer, offset, length);
        if (count >= 0) {
          return count;
        } else if (failure != null) {
          throw failure;
        }
        return second.read(buffer, offset, length);
      }

      @Override
      public void close() throws IOException {
        second.close();
      }
    };
  }
}
