package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.TriggerBody;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The catalog of MySQL and MariaDB. What cannot be seen is assumed to be there. */
final class MySqlCatalog implements CatalogSource {

  /** No access to the database; no such database; bad names; no such table; a broken view. */
  private static final Set<Integer> NOT_FOUND = Set.of(1044, 1049, 1102, 1103, 1146, 1356, 1932);

  /** The most tables that triggers are followed to. */
  private static final int MAX_REACH = 64;

  private final QueryRunner sql;
  private final MySqlVersion version;
  private final MySqlSession session;
  private final MySqlDictionary dictionary;
  private final MySqlIncomingKeys incomingKeys;

  MySqlCatalog(
      QueryRunner sql, MySqlVersion version, MySqlSession session, MySqlDictionary dictionary) {

    this.sql = sql;
    this.version = version;
    this.session = session;
    this.dictionary = dictionary;
    incomingKeys = new MySqlIncomingKeys(sql, version);
  }

  @Override
  public @Nullable TableId resolve(TableName name) throws SQLException {
    return resolve(name, session.state().database);
  }

  private @Nullable TableId resolve(TableName name, @Nullable String database) throws SQLException {
    MySqlSession.State state = session.state();
    List<Name> parts = name.parts();
    String schema = parts.size() == 1 ? database : parts.get(0).text();
    if (schema == null || parts.size() > 2) {
      return null;
    }
    String table = parts.get(parts.size() - 1).text();
    if (state.foldsTableNames) {
      schema = schema.toLowerCase(Locale.ROOT);
      table = table.toLowerCase(Locale.ROOT);
    }
    try {
      MySqlDefinition definition = session.definition(schema, table);
      // With the definition in the id, another client's ALTER TABLE makes cached facts miss.
      return definition == null
          ? new TableId(state.viewer, schema, table, false) // A temporary table is never hidden.
          : new TableId(
              state.viewer + " " + definition.fingerprint(), schema, table, definition.temporary);
    } catch (SQLException e) {
      if (NOT_FOUND.contains(e.getErrorCode())) {
        return null;
      }
      throw e;
    }
  }

  /** Triggers and incoming foreign keys that the user can see are left to {@link #verify}. */
  @Override
  public @Nullable TableFacts describe(TableId table) throws SQLException {
    MySqlGrants grants = session.freshGrants();
    MySqlDefinition definition = session.definition(table.schema(), table.name());
    if (definition != null && definition.view) {
      return TableDraft.only(TableFacts.Mark.VIEW);
    }
    TableDraft draft = new TableDraft();
    if (definition == null || !definition.describe(table, draft)) {
      return null;
    } else if (table.temporary()) {
      return draft.finish();
    }
    boolean mayLock =
        version.isMariaDb() || grants.onTable(table, "UPDATE", "DELETE", "LOCK TABLES");
    draft.markIf(!mayLock || !grants.onTable(table, "SELECT"), TableFacts.Mark.CANNOT_LOCK);
    draft.markIf(!seesTriggers(table), TableFacts.Mark.TRIGGERS);
    TableFacts facts = draft.finish();
    return facts == null || incomingKeys.areShownTo(grants)
        ? facts
        : MySqlIncomingKeys.assumeAny(facts);
  }

  @Override
  public @Nullable TableFacts verify(
      TableName name, TableId id, TableFacts facts, boolean keysMatter, Snapshot snapshot)
      throws SQLException {
    boolean readKeys = keysMatter && incomingKeys.areShownTo(session.grants());
    TableFacts now =
        dictionary.ask(
            snapshot,
            () -> {
              boolean selects = !facts.is(TableFacts.Mark.CANNOT_LOCK);
              if (!selects && !lockAsWriter(id, facts)) {
                return facts.with(TableFacts.Mark.UNVERIFIED);
              }
              boolean triggers = dictionary.hasTriggers(id, selects);
              TableFacts marked = triggers ? facts.with(TableFacts.Mark.TRIGGERS) : facts;
              return readKeys ? incomingKeys.read(id, marked) : marked;
            },
            facts.with(TableFacts.Mark.UNVERIFIED));
    return now.is(TableFacts.Mark.UNVERIFIED) || id.equals(resolve(name)) ? now : null;
  }

  @Override
  public boolean verifyRollsBack() throws SQLException {
    return dictionary.rollsBack();
  }

  /** Takes the table's metadata lock for an account that may not lock with a SELECT. */
  private boolean lockAsWriter(TableId table, TableFacts facts) throws SQLException {
    for (Shape.Kind kind : List.of(Shape.Kind.INSERT, Shape.Kind.UPDATE, Shape.Kind.DELETE)) {
      if (session.grants().onTable(table, kind.name())) {
        return new ExplainedWrite(table, facts, kind).send(sql);
      }
    }
    return false;
  }

  @Override
  public Undo undo(TableId table, Snapshot snapshot) throws SQLException {
    return new Reach(incomingKeys.fireTriggers()).undo(table, snapshot);
  }

  @Override
  public boolean reachesOnlyTransactional(TableId table) throws SQLException {
    TableFacts facts = version.isMariaDb() ? describe(table) : null;
    return facts != null
        && !facts.is(TableFacts.Mark.VIEW)
        && new TableLockProbe(sql).locksOnlyInnoDb(table, facts);
  }

  @Override
  public boolean triggersAllowFusing(
      TableId table, TableFacts facts, Shape.Kind kind, Snapshot snapshot) throws SQLException {
    if (incomingKeys.fireTriggers()) {
      return probe(table, facts, kind).triggersAndKeysOpenNothing();
    }
    Inserts inserts = new Inserts();
    return inserts.areAll(table, () -> facts, kind, snapshot) && inserts.areNeverRead();
  }

  private TableOpenProbe probe(TableId table, TableFacts facts, Shape.Kind kind) {
    return new TableOpenProbe(sql, version, new ExplainedWrite(table, facts, kind));
  }

  /** The transaction's lock on one table has not kept DDL from the others. */
  private static Snapshot further(Snapshot snapshot) {
    return snapshot == Snapshot.UNUSED ? snapshot : Snapshot.UNSAFE;
  }

  private boolean seesTriggers(TableId table) throws SQLException {
    return version.showsTriggersToWriters() || session.grants().onTable(table, "TRIGGER");
  }

  /** Follows one write through triggers and foreign keys' actions, to each table once. */
  private final class Reach {
    private final boolean cascadesFireTriggers;
    private final Set<List<String>> seen = new HashSet<>();

    Reach(boolean cascadesFireTriggers) {
      this.cascadesFireTriggers = cascadesFireTriggers;
    }

    Undo undo(TableId table, Snapshot snapshot) throws SQLException {
      if (!seen.add(List.of(table.schema(), table.name()))) {
        return Undo.PLAIN;
      }
      MySqlDefinition definition = session.definition(table.schema(), table.name());
      if (definition != null && !definition.view && !definition.isTransactional()) {
        return Undo.INCOMPLETE;
      } else if (definition == null || definition.view || seen.size() > MAX_REACH) {
        return Undo.HIDDEN;
      }
      Undo undo = seesTriggers(table) ? ofTriggers(table, snapshot) : Undo.HIDDEN;
      return cascadesFireTriggers ? undo.worst(ofCascades(table, snapshot)) : undo;
    }

    private Undo ofTriggers(TableId table, Snapshot snapshot) throws SQLException {
      Undo undo = Undo.PLAIN;
      List<TriggerBody> bodies =
          dictionary.ask(
              snapshot, () -> dictionary.triggers(table), List.of(TriggerBody.UNREADABLE));
      for (TriggerBody body : bodies) {
        Undo fired = body.understood() ? Undo.INDIRECT : Undo.HIDDEN;
        undo = undo.worst(body.changesSession() ? Undo.INCOMPLETE : fired);
        for (TableName written : body.written()) {
          TableId id = resolve(written, table.schema());
          undo = undo.worst(id == null ? Undo.HIDDEN : undo(id, further(snapshot)));
        }
      }
      return undo;
    }

    private Undo ofCascades(TableId table, Snapshot snapshot) throws SQLException {
      Optional<List<TableId>> children =
          dictionary.ask(
              snapshot, () -> Optional.of(incomingKeys.changedWith(table)), Optional.empty());
      boolean complete = children.isPresent() && incomingKeys.areShownTo(session.grants());
      Undo undo = complete ? Undo.PLAIN : Undo.HIDDEN;
      for (TableId child : children.orElse(List.of())) {
        undo = undo.worst(undo(child, further(snapshot)));
      }
      return undo;
    }
  }

  /** Follows one write through triggers for as long as they only insert, to each table once. */
  private final class Inserts {
    private final Set<TableId> filled = new HashSet<>();
    private final Set<String> queried = new HashSet<>();

    /** Whether plain INSERTs into InnoDB are all that the write's triggers can write. */
    boolean areAll(TableId table, Lookup<TableFacts> facts, Shape.Kind kind, Snapshot snapshot)
        throws SQLException {
      // MySQL hides from a DML account whether there are any triggers. Above READ COMMITTED it
      // cannot show them in the middle of most transactions either. Both count as unreadable.
      List<TriggerBody> bodies = List.of(TriggerBody.UNREADABLE);
      if (seesTriggers(table)) {
        bodies = dictionary.ask(snapshot, () -> dictionary.triggers(table, kind), bodies);
      }
      if (!bodies.stream().allMatch(TriggerBody::understood)) {
        TableFacts known = facts.run();
        return known != null && probe(table, known, kind).triggersOpenNothing();
      }
      for (TriggerBody body : bodies) {
        queried.addAll(body.queried());
        for (TableName written : body.written()) {
          if (!body.onlyInserts() || !mayFill(resolve(written, table.schema()), snapshot)) {
            return false;
          }
        }
      }
      return true;
    }

    /** A trigger that looks before it inserts could skip a row whose time is there already. */
    boolean areNeverRead() {
      return filled.stream().noneMatch(id -> queried.contains(id.name().toUpperCase(Locale.ROOT)));
    }

    private boolean mayFill(@Nullable TableId table, Snapshot snapshot) throws SQLException {
      if (table == null || filled.size() == MAX_REACH) {
        return false;
      } else if (!filled.add(table)) {
        return true;
      }
      MySqlDefinition definition = session.definition(table.schema(), table.name());
      return definition != null
          && !definition.view
          && definition.isTransactional()
          && areAll(table, () -> describe(table), Shape.Kind.INSERT, further(snapshot));
    }
  }
}
