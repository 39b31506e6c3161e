package dev.lockstep.internal.schema;

import dev.lockstep.internal.cache.BoundedCache;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table facts that all connections of the process share, by server, user and table version. */
final class SharedFacts {
  /** Privileges and the like are not in a table's version, so facts are read again after this. */
  static final Duration MAX_AGE = Duration.ofSeconds(30);

  private static final int MAX_TABLES = 4_096;

  private static final BoundedCache<List<Object>, SharedFacts> tables =
      new BoundedCache<>(MAX_TABLES);

  private final TableFacts facts;
  private final long expiry = System.nanoTime() + MAX_AGE.toNanos();

  private SharedFacts(TableFacts facts) {
    this.facts = facts;
  }

  /** Threads that miss together each read on their own connection: none waits for another's. */
  static @Nullable TableFacts get(String server, TableId id, CatalogSource source)
      throws SQLException {
    List<Object> key = List.of(server, id);
    SharedFacts known = tables.get(key);
    if (known != null && System.nanoTime() - known.expiry < 0) {
      return known.facts;
    }
    tables.remove(key);
    TableFacts facts = source.describe(id);
    return facts == null ? null : tables.add(key, new SharedFacts(facts)).facts;
  }
}
