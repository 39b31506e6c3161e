package dev.lockstep.internal.schema;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table facts that all connections of the process share, by server, user and table version. */
final class SharedFacts {
  /** Privileges and the like are not in a table's version, so facts are read again after this. */
  static final Duration MAX_AGE = Duration.ofSeconds(30);

  private static final int MAX_TABLES = 2_000;

  private static final Cache<List<Object>, TableFacts> tables =
      Caffeine.newBuilder()
          .maximumSize(MAX_TABLES)
          .expireAfterWrite(MAX_AGE)
          .executor(Runnable::run)
          .build();

  private SharedFacts() {}

  /** Threads that miss together each read on their own connection: none waits for another's. */
  static @Nullable TableFacts get(String server, TableId id, CatalogSource source)
      throws SQLException {
    List<Object> key = List.of(server, id);
    TableFacts facts = tables.getIfPresent(key);
    if (facts == null) {
      facts = source.describe(id);
      if (facts != null) {
        tables.put(key, facts);
      }
    }
    return facts;
  }
}
