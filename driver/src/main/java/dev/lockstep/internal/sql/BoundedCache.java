package dev.lockstep.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** What was made of a text under a syntax, bounded by estimated bytes. It starts no thread. */
final class BoundedCache<V> {
  private final ToIntFunction<V> bytes;
  private final Cache<Map.Entry<String, Syntax>, V> cache;

  BoundedCache(ToIntFunction<V> bytes) {
    this.bytes = bytes;
    this.cache =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(Limits.CACHE_BYTES)
            .weigher((Map.Entry<String, Syntax> key, V value) -> bytes.applyAsInt(value))
            .build();
  }

  @Nullable V get(String text, Syntax syntax) {
    return cache.getIfPresent(Map.entry(text, syntax));
  }

  void put(String text, Syntax syntax, V value) {
    if (bytes.applyAsInt(value) <= Limits.CACHE_ENTRY_BYTES) {
      cache.put(Map.entry(text, syntax), value);
    }
  }
}
