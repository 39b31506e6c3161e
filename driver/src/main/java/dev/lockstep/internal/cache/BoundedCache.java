package dev.lockstep.internal.cache;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A cache that is bounded by the weight of its values. It starts no thread.
 *
 * <p>Until it is half full it is a plain map. Most never are, and so neither load Caffeine nor pay
 * for its note of every read. The other half gives Caffeine time to see which entries are in use.
 */
public final class BoundedCache<K, V> {
  private final long maxWeight;
  private final @Nullable ToIntFunction<V> weigher;
  private volatile ConcurrentMap<K, V> entries = new ConcurrentHashMap<>();
  private volatile boolean evicts;
  private long weight;

  public BoundedCache(int maxEntries) {
    maxWeight = maxEntries;
    weigher = null;
  }

  public BoundedCache(long maxWeight, ToIntFunction<V> weigher) {
    this.maxWeight = maxWeight;
    this.weigher = weigher;
  }

  public @Nullable V get(K key) {
    return entries.get(key);
  }

  /** Adds the value unless the key has one, and returns the one that it then has. */
  public V add(K key, V value) {
    V known = evicts ? entries.putIfAbsent(key, value) : addWhileSmall(key, value);
    return known == null ? value : known;
  }

  public synchronized void remove(K key) {
    V removed = entries.remove(key);
    weight -= removed == null ? 0 : weigh(removed);
  }

  public List<V> values() {
    return List.copyOf(entries.values());
  }

  public int size() {
    return entries.size();
  }

  private synchronized @Nullable V addWhileSmall(K key, V value) {
    V known = entries.putIfAbsent(key, value);
    weight += known == null ? weigh(value) : 0;
    if (!evicts && weight > maxWeight / 2) {
      ConcurrentMap<K, V> evicting =
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .maximumWeight(maxWeight)
              .weigher((K any, V each) -> weigh(each))
              .build()
              .asMap();
      evicting.putAll(entries);
      entries = evicting;
      evicts = true;
    }
    return known;
  }

  private int weigh(V value) {
    return weigher == null ? 1 : weigher.applyAsInt(value);
  }
}
