package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.dialect.DdlWatches;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The watches of one of the vendor's connections. Only its present user touches them. */
final class Watches {
  /** Each takes some of the server's memory. */
  static final int MAX_WATCHES = 32;

  private static final int MAX_CONNECTIONS = 10_000;

  private static final BoundedCache<Object, Watches> owners =
      BoundedCache.withWeakKeys(MAX_CONNECTIONS);

  /**
   * No name is used for two tables: a connection to several hosts may leave a watch behind, and
   * another copy of Lockstep may share the pool.
   */
  private static final AtomicLong names = new AtomicLong(ThreadLocalRandom.current().nextLong());

  /** The one that has gone unused for longest comes first. */
  private final Map<Object, Watch> watches = new LinkedHashMap<>(16, 0.75f, true);

  static Watches of(DdlWatches server) {
    Object owner = server.owner();
    Watches known = owners.get(owner);
    return known != null ? known : owners.add(owner, new Watches());
  }

  /**
   * The watch for a batch, which may have yet to start; or null. A batch that does not repay the
   * start by itself gets none for a table that the connection seldom writes, and displaces none
   * that is in use.
   */
  @Nullable Watch take(Object table, boolean repays, long now, Stopper stopper)
      throws SQLException {
    Watch watch = watches.get(table);
    boolean seldom = watch == null ? watches.size() == MAX_WATCHES : watch.isIdle(now);
    if (watch == null) {
      if (seldom) {
        Watch eldest = watches.values().iterator().next();
        if (!repays && !eldest.isIdle(now)) {
          return null;
        }
        watches.values().remove(eldest);
        stopper.stop(eldest);
      }
      watch = new Watch("lockstep_watch_" + Long.toHexString(names.incrementAndGet()), now);
      watches.put(table, watch);
    }
    watch.lastUse = now;
    return repays || !seldom ? watch : null;
  }

  @FunctionalInterface
  interface Stopper {
    void stop(Watch displaced) throws SQLException;
  }
}
