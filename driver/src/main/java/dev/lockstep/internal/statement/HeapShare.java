package dev.lockstep.internal.statement;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that all journals, batches and copied values may take together. A holder that is dropped
 * without giving its part back is noticed by the next one that asks for more.
 */
final class HeapShare {
  static final HeapShare PROCESS = new HeapShare(Runtime.getRuntime().maxMemory() / 10);

  /** The last quarter is kept for parts up to this size, so that a bulk load cannot take it all. */
  static final long SMALL = 64 << 10;

  /** What one holder has. */
  static final class Part extends PhantomReference<Object> {
    private volatile long bytes;

    private Part(Object holder, ReferenceQueue<Object> dropped) {
      super(holder, dropped);
    }
  }

  private final long limit;
  private final AtomicLong taken = new AtomicLong();
  private final ReferenceQueue<Object> dropped = new ReferenceQueue<>();

  /** Keeps the references alive. Only parts that are not empty are here, which bounds it. */
  private final Set<Part> parts = ConcurrentHashMap.newKeySet();

  HeapShare(long limit) {
    this.limit = limit;
  }

  Part newPart(Object holder) {
    return new Part(holder, dropped);
  }

  /** Returns false, and changes nothing, if there is no room. One call at a time for each part. */
  boolean resize(Part part, long bytes) {
    long before = part.bytes;
    if (bytes <= before) {
      taken.addAndGet(bytes - before);
    } else if (!take(bytes - before, bytes <= SMALL ? limit : limit - limit / 4)) {
      return false;
    }
    part.bytes = bytes;
    if (bytes == 0) {
      parts.remove(part);
    } else if (before == 0) {
      parts.add(part);
    }
    return true;
  }

  private boolean take(long bytes, long ceiling) {
    for (Reference<?> gone = dropped.poll(); gone != null; gone = dropped.poll()) {
      resize((Part) gone, 0);
    }
    for (long now = taken.get(); bytes <= ceiling - now; now = taken.get()) {
      if (taken.compareAndSet(now, now + bytes)) {
        return true;
      }
    }
    return false;
  }
}
