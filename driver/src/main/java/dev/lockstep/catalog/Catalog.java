package dev.lockstep.catalog;

import dev.lockstep.catalog.SharedFacts.Reading;
import dev.lockstep.own.Shield;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's view of the tables. What a name means depends on the session, so names are
 * resolved per connection; the facts of the table found are shared.
 */
public final class Catalog {
  private static final int MAX_NAMES = 512;

  /** How long a table that could not be read is left alone. */
  private static final long RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);

  private final CatalogSource source;
  private final String server;
  private final Shield shield;
  private final Map<TableName, Reading> names = new HashMap<>();
  private boolean sessionChanged;
  private boolean uncommittedDdl;

  public Catalog(CatalogSource source, String server, Shield shield) {
    this.source = source;
    this.server = server;
    this.shield = shield;
  }

  /** The table's facts, or null if they cannot be known. */
  public @Nullable TableFacts facts(TableName name) throws SQLException {
    return reading(name).facts;
  }

  /** Like {@link #facts}, for a decision that DDL by another process would make wrong. */
  public @Nullable TableFacts currentFacts(TableName name) throws SQLException {
    return facts(name);
  }

  /** The table that the name means, or null if there is none. */
  public @Nullable TableId id(TableName name) throws SQLException {
    return reading(name).id;
  }

  /** Like {@link #id}, but asks the server, for a decision that stale facts must not make. */
  public @Nullable TableId freshId(TableName name) throws SQLException {
    return shield.quietly(() -> source.resolve(name));
  }

  /** Asks the server how completely a rollback undoes a write; null if it does not say. */
  public @Nullable Undo undo(TableId table) throws SQLException {
    return shield.quietly(() -> source.undo(table));
  }

  /** Notes a statement that may have changed what names mean. */
  public void sessionChanged() {
    sessionChanged = true;
    names.clear();
  }

  /** Notes a statement that may have changed any table. */
  public void ddlRan() {
    uncommittedDdl = true;
    SharedFacts.ddlRan();
  }

  /** Notes a commit or a rollback, whole or partial, which may undo or publish such changes. */
  public void settle(boolean transactionEnded) {
    if (sessionChanged) {
      names.clear();
    }
    if (uncommittedDdl) {
      SharedFacts.ddlRan();
    }
    if (transactionEnded) {
      sessionChanged = false;
      uncommittedDdl = false;
    }
  }

  private Reading reading(TableName name) throws SQLException {
    Reading reading = names.get(name);
    if (reading == null || !reading.isCurrent()) {
      long ddlSeen = SharedFacts.ddlCount();
      reading = shield.quietly(() -> read(name, ddlSeen));
      if (reading == null) {
        reading = new Reading(null, null, ddlSeen, RETRY_AFTER);
      }
      if (names.size() == MAX_NAMES) {
        names.clear();
      }
      names.put(name, reading);
    }
    return reading;
  }

  private @Nullable Reading read(TableName name, long ddlSeen) throws SQLException {
    TableId id = source.resolve(name);
    if (id == null) {
      return null;
    }
    return id.temporary() || uncommittedDdl
        ? SharedFacts.read(id, ddlSeen, () -> source.describe(id))
        : SharedFacts.get(server, id, ddlSeen, () -> source.describe(id));
  }
}
