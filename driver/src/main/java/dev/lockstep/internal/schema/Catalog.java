package dev.lockstep.internal.schema;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One connection's view of the tables. What a name means depends on the session, so names are
 * resolved per connection; the facts of the table found are shared.
 */
public final class Catalog {
  private static final int MAX_NAMES = 4_096;

  /** How long a table that could not be read is left alone. */
  private static final long RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);

  /**
   * Counts the process's DDL. After any, names are resolved again; unchanged tables keep their
   * facts.
   */
  private static final AtomicLong ddlCount = new AtomicLong();

  private final CatalogSource source;
  private final String server;
  private Settings settings;
  private final CatalogTransaction transaction;
  private final Map<TableName, Resolved> names = new HashMap<>();
  private boolean sessionChanged;
  private boolean uncommittedDdl;

  public Catalog(
      CatalogSource source, String server, Settings settings, CatalogTransaction transaction) {
    this.source = source;
    this.server = server;
    this.settings = settings;
    this.transaction = transaction;
  }

  /** Takes new settings, between transactions. */
  public void use(Settings settings) {
    this.settings = settings;
  }

  /** The table's facts, or null if they cannot be known. */
  public @Nullable TableFacts facts(TableName name) throws SQLException {
    return resolved(name).facts;
  }

  /**
   * Like {@link #facts}, for a decision about writes that DDL by another process would make wrong.
   * Returns the same object if nothing has changed. While {@link #checkHolds}, the server is not
   * asked the same thing twice.
   */
  public @Nullable TableFacts currentFacts(TableName name, List<Shape> writes) throws SQLException {
    // A table whose id has changed is read again, and then checked once more.
    for (int round = 0; round < 2; round++) {
      Resolved known = resolved(name);
      TableId id = known.id;
      TableFacts facts = known.facts;
      if (id == null || facts == null || facts.is(Mark.UNVERIFIED)) {
        return facts;
      }
      boolean keys = writes.stream().anyMatch(facts::incomingKeysMatterTo);
      long generation = transaction.tableLockGeneration();
      if ((keys ? known.keysVerifiedIn : known.verifiedIn) == generation) {
        return facts;
      }
      Snapshot snapshot = transaction.snapshotFor(name);
      Lookup<TableFacts> check = () -> source.verify(name, id, facts, keys, snapshot);
      TableFacts now =
          source.guardsVerify() && snapshot != Snapshot.UNUSED ? check.run() : ask(check);
      if (now == null) {
        names.remove(name);
        continue;
      } else if (!now.is(Mark.UNVERIFIED)) {
        known.facts = now;
        known.verifiedIn = generation;
        known.keysVerifiedIn = keys ? generation : known.keysVerifiedIn;
      }
      return now;
    }
    TableFacts facts = facts(name);
    return facts == null ? null : facts.with(Mark.UNVERIFIED);
  }

  /** Whether this transaction has had {@link #currentFacts}, and has kept DDL away ever since. */
  public boolean checkHolds(TableName name) {
    Resolved known = names.get(name);
    return known != null && known.verifiedIn == transaction.tableLockGeneration();
  }

  /** See {@link CatalogSource#verifyRollsBack}. */
  public boolean checkRollsBack() throws SQLException {
    return source.verifyRollsBack();
  }

  /** Notes that the table is now locked against DDL, and has had none since its last check. */
  public void confirmCheck(TableName name) {
    Resolved known = names.get(name);
    if (known != null && known.verifiedIn >= 0) {
      boolean keys = known.keysVerifiedIn == known.verifiedIn;
      known.verifiedIn = transaction.tableLockGeneration();
      known.keysVerifiedIn = keys ? known.verifiedIn : -1;
    }
  }

  /** Asks the server whether the name still means the table with this id. If not, it forgets it. */
  public boolean isStill(TableName name, TableId id) throws SQLException {
    boolean same = id.equals(id(name)) && id.equals(freshId(name));
    if (!same) {
      names.remove(name);
    }
    return same;
  }

  /**
   * Notes that a write has found the table to have this id, as {@link #currentFacts} would have.
   */
  public void verified(TableName name, TableId id) {
    Resolved known = names.get(name);
    if (known != null && id.equals(known.id)) {
      known.verifiedIn = transaction.tableLockGeneration();
      known.keysVerifiedIn = known.verifiedIn;
    }
  }

  /** A table's settings. The server is asked only where they depend on the table's schema. */
  public TableSettings settings(TableName table) throws SQLException {
    String schema = table.schemaName();
    if (schema == null && settings.hasSchemaOverrides(table.simpleName())) {
      TableId id = id(table);
      schema = id == null ? null : id.schema().toLowerCase(Locale.ROOT);
    }
    return settings.table(schema, table.simpleName());
  }

  /** The table that the name means, or null if there is none. */
  public @Nullable TableId id(TableName name) throws SQLException {
    return resolved(name).id;
  }

  /** Like {@link #id}, but asks the server, for a decision that stale facts must not make. */
  public @Nullable TableId freshId(TableName name) throws SQLException {
    return ask(() -> source.resolve(name));
  }

  /** The same for {@link #facts}, as far as the table's own definition goes. */
  public @Nullable TableFacts freshFacts(TableName name) throws SQLException {
    names.remove(name);
    return facts(name);
  }

  /** Asks the server how completely a rollback undoes a write; null if it does not say. */
  public @Nullable Undo undo(TableName name, TableId table) throws SQLException {
    return ask(() -> source.undo(table, transaction.snapshotFor(name)));
  }

  /** See {@link CatalogSource#reachesOnlyTransactional}; false if the server does not say. */
  public boolean reachesOnlyTransactional(Collection<TableName> tables) throws SQLException {
    for (TableName name : tables) {
      TableId id = freshId(name);
      if (id == null || !Boolean.TRUE.equals(ask(() -> source.reachesOnlyTransactional(id)))) {
        return false;
      }
    }
    return true;
  }

  /** See {@link CatalogSource#triggersAllowFusing}; false if the server does not say. */
  public boolean triggersAllowFusing(
      TableName name, TableId table, TableFacts facts, Shape.Kind kind) throws SQLException {
    return Boolean.TRUE.equals(
        ask(() -> source.triggersAllowFusing(table, facts, kind, transaction.snapshotFor(name))));
  }

  /** Changes whenever the process runs DDL. */
  public static long ddlCount() {
    return ddlCount.get();
  }

  /** Asks the server what a table's triggers do with sequences; the worst if it does not say. */
  public TriggerDraws triggerDraws(TableName name) throws SQLException {
    TableId id = freshId(name);
    TriggerDraws draws = id == null ? null : ask(() -> source.triggerDraws(id));
    return draws == null ? TriggerDraws.READ_LAST : draws;
  }

  /** Whether the server said that the name means nothing, as opposed to not answering. */
  public boolean isMissing(TableName name) throws SQLException {
    return resolved(name).missing;
  }

  /** Like {@link CatalogTransaction#quietly}, with a warning of a failure that it keeps quiet. */
  public <T> @Nullable T ask(Lookup<T> question) throws SQLException {
    List<Exception> failures = new ArrayList<>();
    T answer =
        transaction.quietly(
            () -> {
              try {
                return question.run();
              } catch (SQLException | RuntimeException e) {
                failures.add(e);
                throw e;
              }
            });
    failures.forEach(failure -> CatalogFailures.warn(server, failure));
    return answer;
  }

  /** Notes a statement that may have changed what names mean. */
  public void sessionChanged() {
    sessionChanged = true;
    names.clear();
  }

  /** Notes a statement that may have changed any table. */
  public void ddlRan() {
    uncommittedDdl = true;
    ddlCount.incrementAndGet();
  }

  /**
   * Notes a commit or a rollback, whole or partial, which may undo or publish such changes.
   *
   * @return whether the transaction had changed the session
   */
  public boolean settle(boolean transactionEnded) {
    boolean changed = sessionChanged;
    if (changed) {
      names.clear();
    }
    if (uncommittedDdl) {
      ddlCount.incrementAndGet();
    }
    sessionChanged &= !transactionEnded;
    uncommittedDdl &= !transactionEnded;
    return changed;
  }

  private Resolved resolved(TableName name) throws SQLException {
    Resolved resolved = names.get(name);
    if (resolved == null || !resolved.isCurrent()) {
      long ddlSeen = ddlCount.get();
      resolved = ask(() -> read(name, ddlSeen));
      if (resolved == null) {
        resolved = new Resolved(null, null, ddlSeen, RETRY_AFTER);
      }
      if (names.size() == MAX_NAMES) {
        names.clear();
      }
      names.put(name, resolved);
    }
    return resolved;
  }

  private Resolved read(TableName name, long ddlSeen) throws SQLException {
    TableId id = source.resolve(name);
    if (id == null) {
      Resolved nothing = new Resolved(null, null, ddlSeen, RETRY_AFTER);
      nothing.missing = true;
      return nothing;
    }
    TableFacts facts =
        id.temporary() || uncommittedDdl
            ? source.describe(id)
            : SharedFacts.get(server, id, source);
    return new Resolved(id, facts, ddlSeen, SharedFacts.MAX_AGE.toNanos());
  }

  /** What a name was found to mean, good until it is old or the process runs DDL. */
  private static final class Resolved {
    final @Nullable TableId id;
    @Nullable TableFacts facts;
    boolean missing;

    /**
     * The generation of the table locks when the facts, and the incoming keys too, were last
     * verified.
     */
    long verifiedIn = -1;

    long keysVerifiedIn = -1;
    private final long ddlSeen;
    private final long expiry;

    Resolved(@Nullable TableId id, @Nullable TableFacts facts, long ddlSeen, long lifetime) {
      this.id = id;
      this.facts = facts;
      this.ddlSeen = ddlSeen;
      expiry = System.nanoTime() + lifetime;
    }

    boolean isCurrent() {
      return ddlSeen == ddlCount.get() && System.nanoTime() - expiry < 0;
    }
  }
}
