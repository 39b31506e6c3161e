package dev.lockstep.internal.transaction;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The foreign keys that tables have, read only for lock-loaded and for the search for risks. */
public final class ForeignKeys {
  private static final int MAX_TABLES = 1_000;

  /** They only say when to take a lock, so being out of date for a while does no harm. */
  private static final Cache<List<Object>, List<ForeignKey>> known =
      Caffeine.newBuilder()
          .maximumSize(MAX_TABLES)
          .expireAfterWrite(Duration.ofMinutes(10))
          .executor(Runnable::run)
          .build();

  private ForeignKeys() {}

  /** None if they cannot be read. */
  public static List<ForeignKey> of(TableName table, Transaction transaction) throws SQLException {
    TableId id = transaction.catalog().id(table);
    if (id == null) {
      return List.of();
    }
    List<Object> key = List.of(transaction.dialect().server(), id, Catalog.ddlCount());
    List<ForeignKey> keys = known.getIfPresent(key);
    if (keys == null) {
      keys =
          Objects.requireNonNullElse(
              transaction.catalog().ask(() -> transaction.dialect().foreignKeys(id)), List.of());
      known.put(key, keys);
    }
    return keys;
  }
}
