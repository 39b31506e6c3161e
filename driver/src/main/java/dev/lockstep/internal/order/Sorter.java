package dev.lockstep.internal.order;

import dev.lockstep.internal.config.CollapseSetting;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans to send a batch's entries in key order, which takes proof that no one could tell. Entries
 * for one row keep their order, and so do those whose keys only the server holds equal, such as a
 * and A.
 *
 * <p>The proof rests on the table's facts, so a plan that moves an entry has a {@link SortCheck}.
 * Above READ COMMITTED, MySQL and PostgreSQL can answer only for a transaction's first statement,
 * or on MySQL if that named the table and a snapshot has begun. Otherwise the batch is locked
 * ahead.
 */
final class Sorter {
  /** Why the last plan was null. */
  String obstacle = "";

  private final KeyedBatch batch;
  private final Transaction transaction;
  private final Dialect dialect;
  private final Call call;
  private final Writes writes;
  private boolean planned;
  private @Nullable Plan unchecked;

  Sorter(KeyedBatch batch) {
    this.batch = batch;
    transaction = batch.transaction;
    dialect = batch.dialect;
    call = batch.call;
    writes = batch.writes;
  }

  /** A plan to sort, or to pass if locking ahead would not help either; otherwise null. */
  @Nullable Plan plan() throws SQLException {
    Plan plan = unchecked();
    if (plan == null || !plan.movesEntries()) {
      return plan;
    }
    TableFacts current = transaction.catalog().currentFacts(batch.table(), call.shapes());
    if (current == null) {
      return Plan.pass("the table's catalog entry could not be read");
    } else if (!current.equals(batch.facts())) {
      batch.revise(current);
      plan = byKnownFacts();
    }
    if (plan == null || !plan.movesEntries()) {
      return plan;
    }
    plan.sortCheck = SortCheck.of(batch);
    return plan.sortCheck == null
        ? refuse("nothing would show DDL that came between the table's check and the batch")
        : plan;
  }

  /** The same by the cached facts, for a caller that will check those itself. */
  @Nullable Plan unchecked() throws SQLException {
    if (!planned) {
      planned = true;
      unchecked = byKnownFacts();
    }
    return unchecked;
  }

  private @Nullable Plan byKnownFacts() throws SQLException {
    String unsortable = unsortable();
    if (unsortable != null) {
      return refuse(unsortable);
    }
    List<Key> keys = batch.keys();
    List<Column> columns = batch.facts().key();
    if (keys == null) {
      return Plan.pass("a key's type makes the server compare every row");
    } else if (keys.stream().anyMatch(key -> key.stored() && mayDraw(key, columns))) {
      return Plan.pass("a key is null or zero, so the server may draw one");
    } else if (batch.isHeld(keys)) {
      return Plan.pass(Plan.HELD);
    }
    KeyOrder order = batch.lockOrder().sortable(keys, columns, KeyOrder.ranker(transaction));
    if (!order.exact) {
      return refuse("Lockstep cannot tell which of its keys the database holds equal");
    } else if (batch.comesInFixedOrder(keys, order)) {
      return Plan.pass(Plan.FIXED);
    }
    return savepointIsCostly() ? sparingSavepoint(keys, order) : arranged(order);
  }

  private @Nullable Plan refuse(String reason) {
    obstacle = reason;
    return null;
  }

  private @Nullable String unsortable() throws SQLException {
    if (!call.isBatch() || batch.statements().size() != call.count()) {
      return DriverRules.JOINED;
    }
    for (Shape shape : call.shapes()) {
      String reason = writes.verdict(shape).unsortable;
      if (reason != null) {
        return reason;
      } else if (!writes.facts(shape).equals(batch.facts())) {
        return "it writes several tables";
      }
    }
    return DriverRules.whyAsGiven(batch);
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

  private @Nullable Plan arranged(KeyOrder order) throws SQLException {
    BoundStatement first = batch.statements().get(0);
    if (call.isPreparedBatch() && first.isMergeable() && dialect.has(Trait.MERGES_UPSERTS)) {
      Arrangement merged =
          MergedUpserts.of(
              order,
              dialect.mergedRows(Math.max(1, first.parametersFrom(0))),
              first.target().assignments().isEmpty());
      return merged == null
          ? refuse("the vendor's driver merges entries that repeat a key")
          : Plan.sort(merged);
    }
    Arrangement sorted = collapse(batch.statements(), order);
    boolean bulk = dialect.has(Trait.BULK_UPDATES) && call.isPreparedBatch() && !batch.upserts();
    return bulk && !BulkCounts.areShownAlike(call.entries(), sorted)
        ? refuse("its order decides whether the vendor's driver gives counts")
        : Plan.sort(sorted);
  }

  private Arrangement collapse(List<BoundStatement> statements, KeyOrder order)
      throws SQLException {
    Set<Shape> collapsible = new HashSet<>();
    // An isolated failure is reported for its own entry, so every entry has to run.
    if (batch.settings.collapse() != CollapseSetting.NONE && !batch.settings.isolateFailures()) {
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
        batch.settings.collapse() == CollapseSetting.OVERWRITTEN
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

  /**
   * A sorted batch runs under a savepoint. On PostgreSQL, each row that is locked before a
   * savepoint and written after it costs a MultiXact. That remains for upserts of new rows, under a
   * time limit or a computed WHERE, and for locks that triggers took.
   */
  private boolean savepointIsCostly() {
    return dialect.lockQueries().locksBelongToSavepoints()
        && !(batch.upserts() && batch.statements().get(0).target().assignments().isEmpty())
        && transaction.held().mayHoldRowsOf(batch.table(), batch.facts());
  }

  private @Nullable Plan sparingSavepoint(List<Key> keys, KeyOrder order) throws SQLException {
    if (batch.upserts()) {
      // Only sorting orders the rows that do not exist yet.
      return upsertsHeldRows(batch.statements(), keys) ? Plan.pass(Plan.HELD) : arranged(order);
    } else if (order.isAscending()) {
      return Plan.sort(Arrangement.asGiven(keys.size()));
    }
    return locksWithNoSavepoint()
        ? refuse("the transaction may have locked some of its rows already")
        : arranged(order);
  }

  /**
   * Whether the batch can be locked ahead with no savepoint. Then it needs none itself, and fails
   * just as the vendor's would.
   */
  private boolean locksWithNoSavepoint() throws SQLException {
    for (Shape shape : call.shapes()) {
      Condition where = Objects.requireNonNull(shape.target()).where();
      if (writes.verdict(shape).unlockable != null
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
    rows.sort();
    return rows.ended == null && rows.areAllThere();
  }
}
