package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.query.Parameter;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.WriteText;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A sorted batch as one write that takes an array for each parameter. Its savepoint and its check
 * for DDL go in the same round trip. Each array has the type that the driver would have given its
 * values, so the statement's own expressions mean what they did.
 */
final class ArrayWrite {
  /** The most heap of a batch whose values are copied into arrays. */
  private static final long MAX_BYTES = 8 << 20;

  private final KeyedBatch batch;
  private final Transaction transaction;
  private final ArrayWrites server;
  private final FusedStatement history;
  private final Arrangement arrangement;
  private final int[] sent;
  private final boolean first;
  private final UndoPoint undo;
  private final List<Parameter> arrays = new ArrayList<>();

  /** For each slot that has an array, the name of its column. */
  private final Map<Integer, String> columns = new LinkedHashMap<>();

  private @Nullable Query query;

  private ArrayWrite(
      KeyedBatch batch, ArrayWrites server, FusedStatement history, Arrangement arrangement) {
    this.batch = batch;
    this.server = server;
    this.history = history;
    this.arrangement = arrangement;
    sent = arrangement.chunks.get(0);
    transaction = batch.transaction;
    first = transaction.untouched();
    undo = first ? UndoPoint.start(transaction) : UndoPoint.named(transaction, "batch");
  }

  /** Null if the entries that the arrangement sends cannot go this way. */
  static @Nullable ArrayWrite of(KeyedBatch batch, ArrayWrites server, Arrangement arrangement)
      throws SQLException {
    FusedStatement history = batch.fusedStatement();
    WriteText text = history.text;
    int[] sent = arrangement.chunks.get(0);
    KeyOrder order = batch.lockOrder();
    if (text == null
        || batch.call.size() > MAX_BYTES
        || IntStream.range(1, sent.length).anyMatch(i -> order.tie(sent[i - 1], sent[i]))
        || !seesNewDdl(batch.transaction)) {
      return null;
    }
    ArrayWrite write = new ArrayWrite(batch, server, history, arrangement);
    return write.compose(text)
            && history.takeTurn()
            && (write.first
                || batch.transaction.held().takeSavepoint(batch.dialect.savepointBudget()))
        ? write
        : null;
  }

  /** Above READ COMMITTED, the catalog is read in a snapshot that may be old. */
  private static boolean seesNewDdl(Transaction transaction) throws SQLException {
    try {
      return transaction.untouched() || !transaction.isolation().locksFailOnChangedRows();
    } catch (SQLException e) {
      if (!transaction.dialect().meansAborted(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Returns null if it has been undone, so that the entries must be sent. */
  @Nullable Result send(VendorStatement statement) throws SQLException {
    statement.prepareToSkip(batch.call);
    OptionalInt[] count = {OptionalInt.empty()};
    boolean ran =
        new GuardedLocks(transaction, false, false).succeeds(() -> count[0] = write(), undo);
    if (ran && count[0].isEmpty()) {
      return null; // The application's statement will say that the transaction has failed.
    }
    boolean whole = ran && count[0].getAsInt() == sent.length;
    if (ran && !whole) {
      undo.rollBack(null);
    }
    undo.release();
    if (!whole) {
      // After DDL each connection fails its check once, which says nothing of the statement.
      if (ran || transaction.catalog().isStill(batch.table(), batch.writes.id(batch.shape()))) {
        history.missed();
      }
      return null;
    }
    history.succeeded();
    transaction.catalog().verified(batch.table(), batch.writes.id(batch.shape()));
    statement.skipBatch(batch.call, 0);
    return Result.of(arrangement.countsOfOne());
  }

  /**
   * Returns nothing if the transaction had been aborted, so that not even the savepoint was set.
   */
  private OptionalInt write() throws SQLException {
    try {
      return OptionalInt.of(transaction.sql().writeAfterCommands(Objects.requireNonNull(query)));
    } catch (SQLException e) {
      if (!batch.dialect.meansAborted(e)) {
        throw e;
      }
      return OptionalInt.empty();
    }
  }

  private boolean compose(WriteText text) throws SQLException {
    List<Operand> key = batch.verdict().key;
    for (Operand part : key) {
      if (!addArray(part.slot(), false)) {
        return false;
      }
    }
    for (WriteText.Part part : text.parts) {
      for (int slot : part.sql.slots()) {
        if (!(part.form != WriteText.Form.OTHER && addArray(slot, true))
            && !isSameInAll(part, slot)) {
          return false;
        }
      }
    }
    Query started =
        server.startGuarded(
            undo.asFirstCommand(), batch.table(), batch.writes.id(batch.shape()), first);
    if (started == null) {
      return false;
    }
    BoundStatement entry = batch.statements().get(0);
    String table = entry.target().fromSql();
    if (text.assignments == null) {
      started.append("DELETE FROM " + table + " USING ");
    } else {
      entry.append(text.assignments, columns, started.append("UPDATE " + table + " SET "));
      started.append(" FROM ");
    }
    List<String> names = new ArrayList<>(columns.values());
    server.appendRows(arrays, names, started);
    for (int part = 0; part < key.size(); part++) {
      started
          .append(part == 0 ? " WHERE " : " AND ")
          .append(server.lookUp(batch.facts().key().get(part), names.get(part)));
    }
    // Where the planner cannot use it, or it might start from the table and not from the arrays.
    started.append(" AND CASE WHEN " + names.get(0) + " IS NOT NULL THEN ");
    entry.append(Objects.requireNonNull(entry.target().where()).sql(), columns, started);
    query = started.append(" END");
    return true;
  }

  /**
   * Returns false, and adds nothing, unless the driver sends all of the slot's values as one type.
   */
  private boolean addArray(int slot, boolean takesNulls) {
    String common = null;
    @Nullable Object[] values = new Object[sent.length];
    for (int i = 0; i < sent.length; i++) {
      Value value = batch.statements().get(sent[i]).value(slot);
      String type = value == null ? null : server.typeOf(value);
      if (value == null
          || type == null
          || (common != null && !common.equals(type))
          || (value.object() == null && !takesNulls)) {
        return false;
      }
      common = type;
      values[i] = value.object();
    }
    String type = common;
    arrays.add(
        (statement, index) ->
            statement.setArray(index, statement.getConnection().createArrayOf(type, values)));
    columns.put(slot, "lockstep_" + arrays.size());
    return true;
  }

  /**
   * Whether the first entry's value can stand for all. A NULL may take the type of an earlier value
   * of the application's statement, which only an assignment cannot tell.
   */
  private boolean isSameInAll(WriteText.Part part, int slot) {
    if (batch.statements().get(0).slot(slot).parameter() == 0) {
      return true;
    }
    Value one = batch.statements().get(0).value(slot);
    if (one == null
        || (one.object() == null && (part.assigned == null || part.form != WriteText.Form.SLOT))) {
      return false;
    }
    for (BoundStatement entry : batch.statements()) {
      Value value = entry.value(slot);
      if (value == null
          || !value.plain()
          || !value.isBoundLike(one)
          || !Objects.deepEquals(value.object(), one.object())) {
        return false;
      }
    }
    return true;
  }
}
