package dev.lockstep.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.own.Lookup;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The table facts that all connections of the process share, per server, user and schema. */
final class SharedFacts {
  private static final int MAX_TABLES = 2_000;
  private static final long MIN_AGE = TimeUnit.SECONDS.toNanos(30);
  private static final long MAX_AGE = TimeUnit.MINUTES.toNanos(10);

  /** Facts that were slow to read live longer, so that reading takes at most 1/200 of the time. */
  private static final int AGE_PER_READ_TIME = 200;

  private static final AtomicLong ddlCount = new AtomicLong();
  private static final Cache<List<Object>, Reading> readings =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();

  /** Facts, good until they are old or the process runs DDL. */
  static final class Reading {
    final @Nullable TableId id;
    final @Nullable TableFacts facts;
    private final long ddlSeen;
    private final long expiry;

    Reading(@Nullable TableId id, @Nullable TableFacts facts, long ddlSeen, long lifetime) {
      this.id = id;
      this.facts = facts;
      this.ddlSeen = ddlSeen;
      expiry = System.nanoTime() + lifetime;
    }

    boolean isCurrent() {
      return ddlSeen == ddlCount.get() && System.nanoTime() - expiry < 0;
    }
  }

  private SharedFacts() {}

  static long ddlCount() {
    return ddlCount.get();
  }

  static void ddlRan() {
    ddlCount.incrementAndGet();
  }

  /** Threads that miss together each read on their own connection: none waits for another's. */
  static Reading get(String server, TableId id, long ddlSeen, Lookup<TableFacts> source)
      throws SQLException {
    List<Object> key = List.of(server, id);
    Reading reading = readings.getIfPresent(key);
    if (reading == null || !reading.isCurrent()) {
      reading = read(id, ddlSeen, source);
      readings.put(key, reading);
    }
    return reading;
  }

  static Reading read(TableId id, long ddlSeen, Lookup<TableFacts> source) throws SQLException {
    long start = System.nanoTime();
    TableFacts facts = source.run();
    long lifetime = (System.nanoTime() - start) * AGE_PER_READ_TIME;
    return new Reading(id, facts, ddlSeen, Math.max(MIN_AGE, Math.min(MAX_AGE, lifetime)));
  }
}
