package dev.lockstep.internal.order;

import dev.lockstep.internal.config.CollapseSetting;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.FusedWrites;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.statement.ValueKind;
import dev.lockstep.internal.transaction.HeldLocks;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.sql.Time;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the tactic for one call. */
final class Planner {
  private static final String HELD = "the transaction has locked its rows already";
  private static final String FIXED =
      "the table's batches come in an order of their own, and had a deadlock when rearranged";

  private final Transaction transaction;
  private final Call call;
  private final TableSettings settings;
  private final Dialect dialect;
  private final HeldLocks held;
  private final boolean lockedAhead;
  private final Writes writes;

  private final boolean firstRun;

  /** The call's statements, and the order of their keys, once they are needed. */
  private @Nullable List<BoundStatement> bound;

  private @Nullable KeyOrder keyOrder;

  /** Whether the table's {@link GivenOrder} has yet to see these keys. */
  private boolean unseen;

  private final List<GivenOrder.Sample> samples = new ArrayList<>(1);

  /** The settings are those of the first table that the call writes. */
  Planner(Transaction transaction, Call call, TableSettings settings, boolean firstRun) {
    this.transaction = transaction;
    this.call = call;
    this.settings = settings;
    this.firstRun = firstRun;
    dialect = transaction.dialect();
    held = transaction.held();
    writes = new Writes(transaction);
    lockedAhead = held.notLockedAhead(call.entries()).isEmpty();
    unseen = firstRun && !lockedAhead;
  }

  Plan plan(PendingBatches pending) throws SQLException {
    Plan plan = order(pending);
    plan.samples = plan.tactic != Tactic.PASS || plan.reason.equals(FIXED) ? samples : List.of();
    boolean inRun = plan.tactic == Tactic.LOCK_AHEAD && (lockedAhead || !plan.followers.isEmpty());
    if ((inRun || plan.tactic == Tactic.SORT || plan.reason.equals(HELD))
        && firstRun
        && !transaction.autoCommit()
        && dialect.has(Trait.FUSES)
        && Fusion.suits(call, settings)) {
      plan.fusion = fusion(plan.arrangement, inRun ? pending.fusable : call.count());
    }
    return plan;
  }

  /** With no arrangement, the batch's rows are locked already, so that any order will do. */
  private @Nullable Fusion fusion(@Nullable Arrangement sorted, int saved) throws SQLException {
    BoundStatement first = statements().get(0);
    FusedWrites server = transaction.quietly(() -> dialect.fusedWrites(call.isPreparedBatch()));
    if (server == null
        || unsortable(statements()) != null
        || (saved < server.entriesWorthACheck()
            && !transaction.catalog().isVerified(first.target().table(), first.shape()))) {
      return null;
    }
    KeyOrder order = keyOrder;
    if (order == null) {
      List<Key> keys = new ArrayList<>();
      for (BoundStatement statement : statements()) {
        keys.add(Key.of(statement, writes.verdict(first.shape()).key));
      }
      order = KeyOrder.forSorting(keys, writes.facts(first.shape()).key(), values -> null);
    }
    Arrangement arrangement =
        sorted != null
            ? sorted
            : new Arrangement(List.of(order.rows), Arrangement.allSent(call.count()));
    Fusion fusion = Fusion.of(transaction, call, server, writes, statements(), order, arrangement);
    return fusion != null && fusion.tableIsUnchanged() ? fusion : null;
  }

  private List<BoundStatement> statements() {
    if (bound == null) {
      bound = BoundStatement.of(call.entries());
    }
    return bound;
  }

  private Plan order(PendingBatches pending) throws SQLException {
    String never = Rules.neverKeyed(call.shapes().get(0));
    if (never != null) {
      return Plan.pass(never);
    } else if (!settings.enabled() || !settings.order()) {
      return Plan.pass("order is switched off for the table");
    } else if (call.is(Call.Flag.OPAQUE) || call.entries().isEmpty()) {
      return Plan.pass("Lockstep cannot be sure what the vendor's driver will send");
    } else if (transaction.autoCommit() && !vendorHoldsManyLocks()) {
      return Plan.pass("in autocommit the vendor's driver commits each entry by itself");
    }
    List<List<Entry>> followers = call.followers();
    Plan run = Plan.lockAhead("an earlier batch of the same run locked its rows", null);
    if (!lockedAhead) {
      followers =
          call.isBatch() && followers.isEmpty() ? pending.followers(call, writes, held) : followers;
      if (followers.isEmpty()) {
        return alone();
      }
      List<Entry> entries = new ArrayList<>(call.entries());
      followers.forEach(entries::addAll);
      pending.fusable = entries.size() - followers.size();
      run =
          lockAhead(
              BoundStatement.of(entries),
              "more batches for the table are pending on the connection");
    }
    if (run.tactic == Tactic.PASS) {
      pending.clear();
      return alone();
    }
    // Only sorting orders the rows that do not exist yet.
    boolean sorts = upserts() && !(lockedAhead && held.foundEveryRow());
    Arrangement arrangement = sorts ? alone().arrangement : null;
    return new Plan(run.tactic, run.reason, arrangement, run.locks, followers);
  }

  /** Plans the call with no regard to pending batches. */
  private Plan alone() throws SQLException {
    if (call.isSingleStatement()) {
      return Plan.pass("it has a lone entry");
    }
    List<BoundStatement> statements = statements();
    Plan plan = sortOrLock(statements);
    if (plan.arrangement == null || plan.arrangement.isAsGiven()) {
      return plan;
    }
    // A trigger or a unique index that another process has just added would show the change.
    TableFacts current = null;
    for (Shape shape : call.shapes()) {
      current = transaction.catalog().currentFacts(statements.get(0).target().table(), shape);
      if (current == null || current.is(TableFacts.Mark.UNVERIFIED)) {
        break;
      }
    }
    if (current == null) {
      return Plan.pass("the table's catalog entry could not be read");
    } else if (current.equals(writes.facts(statements.get(0).shape()))) {
      return plan;
    }
    writes.revise(current);
    keyOrder = null;
    return sortOrLock(statements);
  }

  private Plan sortOrLock(List<BoundStatement> statements) throws SQLException {
    String unsortable = unsortable(statements);
    return unsortable == null ? sort(statements) : lockAhead(statements, unsortable);
  }

  private boolean upserts() {
    return call.shapes().stream().anyMatch(shape -> shape.kind() == Shape.Kind.UPSERT);
  }

  private boolean vendorHoldsManyLocks() {
    if (!call.isPreparedBatch()) {
      return dialect.has(Trait.AUTOCOMMIT_HOLDS_TEXTS);
    }
    Shape shape = call.shapes().get(0);
    Target target = shape.target();
    if (shape.kind() != Shape.Kind.UPSERT || target == null) {
      return dialect.has(Trait.AUTOCOMMIT_HOLDS_UPDATES);
    }
    boolean insertsOnly = target.replaces() || target.assignments().isEmpty();
    return dialect.has(Trait.AUTOCOMMIT_HOLDS_UPSERTS)
        || (insertsOnly && dialect.has(Trait.AUTOCOMMIT_HOLDS_INSERTS));
  }

  private @Nullable String unsortable(List<BoundStatement> statements) throws SQLException {
    if (!call.isBatch() || statements.size() != call.count()) {
      return "its statements are joined in one text";
    }
    for (Shape shape : call.shapes()) {
      String reason = writes.verdict(shape).unsortable;
      if (reason != null) {
        return reason;
      } else if (!writes.facts(shape).equals(writes.facts(call.shapes().get(0)))) {
        return "it writes several tables";
      }
    }
    if (call.is(Call.Flag.KEYS)) {
      return "generated keys were asked for";
    } else if (reportsKeysUnasked()) {
      return "the vendor's driver keeps the generated keys of a plain statement's batch";
    } else if (!call.isPreparedBatch()
        && dialect.mayJoinTexts(call.count())
        && call.entries().stream().anyMatch(LiteralTexts::mayHaveLineComment)) {
      return "the vendor's driver may join its texts, so that a line comment hides the later ones";
    }
    if (dialect.has(Trait.PARAMETERS_KEEP_TYPES) && call.isPreparedBatch()) {
      if (mixesTypes()) {
        return "a parameter has values of several types, which the server converts by their order";
      } else if (statements.stream().anyMatch(Planner::comparesTimeOfDay)) {
        return "its WHERE has a time of day, which the server may compare otherwise the first time";
      }
    }
    return call.repeatable() ? null : "a value cannot be copied";
  }

  private static boolean comparesTimeOfDay(BoundStatement statement) {
    Condition where = statement.target().where();
    return where != null
        && Arrays.stream(where.sql().slots())
            .mapToObj(statement::object)
            .anyMatch(
                value ->
                    value instanceof Time
                        || value instanceof LocalTime
                        || value instanceof OffsetTime);
  }

  private boolean mixesTypes() {
    // For an unsigned column, a negative number is of another type than the rest.
    Shape shape = call.shapes().get(0);
    boolean unsigned =
        Objects.requireNonNull(shape.target()).assignments().keySet().stream()
            .map(writes.facts(shape)::column)
            .map(column -> column == null ? null : column.type().min())
            .anyMatch(min -> min != null && min.signum() == 0);
    int slots = call.entries().get(0).statements().get(0).slotCount();
    for (int parameter = 1; parameter <= slots; parameter++) {
      Class<?> first = null;
      for (Entry entry : call.entries()) {
        Value value = entry.value(parameter);
        Object object = value == null ? null : value.object();
        if (value != null && object != null) {
          Class<?> type = ValueKind.of(value) == ValueKind.WHOLE ? Long.class : object.getClass();
          type =
              unsigned && object instanceof Number && ((Number) object).doubleValue() < 0
                  ? Number.class
                  : type;
          if (first != null && first != type) {
            return true;
          }
          first = type;
        }
      }
    }
    return false;
  }

  /** A driver that keeps generated keys unasked reports even a key that the statement gave. */
  private boolean reportsKeysUnasked() {
    return dialect.has(Trait.KEYS_UNASKED)
        && !call.isPreparedBatch()
        && upserts()
        && writes.facts(call.shapes().get(0)).key().stream()
            .anyMatch(column -> column.is(Column.Mark.DRAWS_ON_ZERO));
  }

  private Plan sort(List<BoundStatement> statements) throws SQLException {
    TableFacts facts = writes.facts(call.shapes().get(0));
    List<Key> keys = new ArrayList<>(statements.size());
    int toLock = 0;
    for (BoundStatement statement : statements) {
      Key key = writes.key(statement);
      if (key == null) {
        return Plan.pass("a key's type makes the server compare every row");
      } else if (key.stored() && mayDraw(key, facts.key())) {
        return Plan.pass("a key is null or zero, so the server may draw one");
      }
      keys.add(key);
      toLock += writes.isHeld(statement, key) ? 0 : 1;
    }
    if (toLock < 2) {
      return Plan.pass(HELD);
    }
    KeyOrder order = KeyOrder.forSorting(keys, facts.key(), KeyOrder.ranker(transaction));
    keyOrder = order;
    if (!order.exact) {
      return lockAhead(
          statements, "Lockstep cannot tell which of its keys the database holds equal");
    }
    BoundStatement first = statements.get(0);
    boolean fixed = comesInFixedOrder(first.target().table(), facts, keys, order);
    unseen = false;
    boolean costly = savepointIsCostly(first, facts);
    if (fixed) {
      return Plan.pass(FIXED);
    } else if (costly && order.isAscending() && !upserts()) {
      return Plan.sort(Arrangement.asGiven(statements.size()));
    } else if (costly && upserts() && upsertsHeldRows(statements, keys)) {
      return Plan.pass(HELD);
    } else if (costly && locksWithNoSavepoint()) {
      return lockAhead(statements, "the transaction may have locked some of its rows already");
    } else if (!isMerged(first)) {
      Arrangement sorted = collapse(statements, order);
      boolean bulk = dialect.has(Trait.BULK_UPDATES) && call.isPreparedBatch() && !upserts();
      return bulk && !BulkCounts.areShownAlike(call.entries(), sorted)
          ? lockAhead(statements, "its order decides whether the vendor's driver gives counts")
          : Plan.sort(sorted);
    }
    Arrangement arrangement =
        MergedUpserts.of(
            order,
            dialect.mergedRows(Math.max(1, first.parametersFrom(0))),
            first.target().assignments().isEmpty());
    return arrangement == null
        ? lockAhead(statements, "the vendor's driver merges entries that repeat a key")
        : Plan.sort(arrangement);
  }

  private boolean comesInFixedOrder(
      TableName table, TableFacts facts, List<Key> keys, KeyOrder order) {
    GivenOrder given = GivenOrder.of(dialect.server(), table);
    if (unseen) {
      long[] hashes = new long[keys.size()];
      Arrays.setAll(hashes, i -> KeyOrder.hash(keys.get(i), facts.key()));
      GivenOrder.Sample sample =
          given.arrived(facts.key(), hashes, order.isAscending(), order.isDescending());
      if (sample != null) {
        samples.add(sample);
      }
    }
    return given.isFixed();
  }

  /**
   * Whether the batch can be locked ahead with no savepoint. Then it needs none itself, and fails
   * just as the vendor's would. An upsert cannot, since only sorting orders its new rows.
   */
  private boolean locksWithNoSavepoint() throws SQLException {
    for (Shape shape : call.shapes()) {
      Condition where = Objects.requireNonNull(shape.target()).where();
      if (upserts()
          || writes.verdict(shape).unlockable != null
          || !RowLocks.onlyCompares(Objects.requireNonNull(where))) {
        return false;
      }
    }
    try {
      return dialect.lockQueries().timeLimit(transaction.sql()) == 0;
    } catch (SQLException e) {
      if (!dialect.meansAborted(e)) {
        throw e;
      }
      return true; // The application's statement will say so.
    }
  }

  /** Whether locking reads named the upserts' rows, but for one at most, and the rows are there. */
  private boolean upsertsHeldRows(List<BoundStatement> statements, List<Key> keys)
      throws SQLException {
    int others = 0;
    for (int i = 0; i < keys.size(); i++) {
      others += writes.wasReadForUpdate(statements.get(i), keys.get(i)) ? 0 : 1;
    }
    if (others > 1) {
      return false;
    }
    LockAhead rows = new LockAhead(transaction, statements, writes, false);
    for (RowLocks table : rows.tables.values()) {
      table.sort();
    }
    return rows.ended == null && rows.areAllThere();
  }

  /** Under a changed batch's savepoint, rows that were locked before are costly to write. */
  private boolean savepointIsCostly(BoundStatement first, TableFacts facts) {
    return dialect.lockQueries().locksBelongToSavepoints()
        && !(upserts() && first.target().assignments().isEmpty())
        && held.mayHoldRowsOf(first.target().table(), facts);
  }

  private static boolean mayDraw(Key key, List<Column> columns) {
    for (int part = 0; part < columns.size(); part++) {
      Column column = columns.get(part);
      if (key.object(part) == null
          || (column.is(Column.Mark.DRAWS_ON_ZERO) && KeyOrder.isNullOrZero(key, part, column))) {
        return true;
      }
    }
    return false;
  }

  private boolean isMerged(BoundStatement statement) {
    return call.isPreparedBatch() && statement.isMergeable() && dialect.has(Trait.MERGES_UPSERTS);
  }

  private Arrangement collapse(List<BoundStatement> statements, KeyOrder order)
      throws SQLException {
    Set<Shape> collapsible = new HashSet<>();
    // An isolated failure is reported for its own entry, so every entry has to run.
    if (settings.collapse() != CollapseSetting.NONE && !settings.isolateFailures()) {
      for (Shape shape : call.shapes()) {
        if (writes.verdict(shape).collapsible) {
          collapsible.add(shape);
        }
      }
    }
    if (collapsible.isEmpty() || !order.hasTies()) {
      return new Arrangement(List.of(order.rows), Arrangement.allSent(statements.size()));
    }
    Arrangement collapsed =
        settings.collapse() == CollapseSetting.OVERWRITTEN
            ? Collapse.overwritten(statements, order.rows, collapsible)
            : Collapse.repeats(call.entries(), order.rows, collapsible);
    if (call.isPreparedBatch()
        && !dialect.encodesAlike(statements.size(), statements.size() - collapsed.collapsed())) {
      return new Arrangement(List.of(order.rows), Arrangement.allSent(statements.size()));
    }
    // A bulk command gives no counts, but a batch of one is not sent as one.
    boolean changesCounts =
        dialect.has(Trait.BULK_UPDATES) && collapsed.collapsed() == statements.size() - 1;
    return changesCounts ? Arrangement.asGiven(statements.size()) : collapsed;
  }

  private Plan lockAhead(List<BoundStatement> statements, String why) throws SQLException {
    // A row that is there can be locked without its gap, and a plain read can tell.
    boolean readsFirst =
        dialect.has(Trait.GAP_LOCKS)
            && statements.size() == call.count()
            && call.isPreparedBatch()
            && upserts()
            && (transaction.autoCommit()
                || dialect.readsFreely(transaction.hasSnapshot() || transaction.untouched()));
    LockAhead locks = new LockAhead(transaction, statements, writes, readsFirst);
    if (locks.rows > 1) {
      boolean fixed = false;
      boolean ascending = true;
      for (RowLocks rows : locks.tables.values()) {
        // Sorted now, as a part of planning, whose faults fail no statement.
        KeyOrder order = rows.sort();
        fixed |= comesInFixedOrder(rows.table, rows.facts, rows.keys, order);
        ascending &= order.isAscending();
      }
      unseen = false;
      if (fixed) {
        return Plan.pass(FIXED);
      } else if (readsFirst && ascending) {
        return Plan.pass("its entries are in key order");
      }
      return readsFirst && !locks.areAllThere()
          ? Plan.pass(why + ", and " + Rules.GAPS)
          : Plan.lockAhead(why, locks);
    }
    String ended = locks.ended;
    if (ended == null && locks.someHeld) {
      return Plan.pass(HELD);
    }
    return Plan.pass(ended == null || ended.equals(why) ? why : why + ", and " + ended);
  }
}
