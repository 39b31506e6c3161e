package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.FusedWrites;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.WriteText;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Fusion} of one call's batch, in whichever order the plan sends its entries. */
final class Fuser {
  /** Fewer entries than this are no faster fused, so they are fused only to order their locks. */
  private static final int ENTRIES_WORTH_FUSING = 4;

  final Transaction transaction;
  final TableName name;
  final FusedWrites server;
  final FusedTable table;
  final FuseCheck check;
  final FusedStatement history;

  /**
   * When each statement gives up, since the network timeout would close the connection; or zero.
   */
  final int seconds;

  private final KeyedBatch batch;
  private final FusedSql sql;

  private Fuser(
      KeyedBatch batch,
      FusedWrites server,
      FusedTable table,
      FuseCheck check,
      FusedStatement history,
      FusedSql sql,
      int seconds) {
    this.batch = batch;
    this.server = server;
    this.table = table;
    this.check = check;
    this.history = history;
    this.sql = sql;
    this.seconds = seconds;
    transaction = batch.transaction;
    name = batch.table();
  }

  /** Whether the call is of a kind that may be fused. */
  static boolean suits(KeyedBatch batch) throws SQLException {
    Call call = batch.call;
    return !batch.transaction.autoCommit()
        && batch.settings.fuse()
        && batch.settings.chunkSize() == 0
        && !batch.settings.isolateFailures()
        && call.entries().size() > 1
        && call.shapes().size() == 1
        && batch.verdict().fusable
        && call.entries().stream().allMatch(entry -> entry.isPrepared() == call.isPreparedBatch())
        // The optimizer's hints would be lost with the comments.
        && texts(call).stream().noneMatch(entry -> entry.sql().contains("/*+"))
        && DriverRules.whyAsGiven(batch) == null
        && (call.isPreparedBatch()
            || !LiteralTexts.mayBeMisread(
                call.entries(), batch.dialect.mayJoinTexts(call.count())));
  }

  /** Whether fusing pays for a batch whose locks need no ordering. */
  static boolean isFaster(Call call) {
    return call.count() >= ENTRIES_WORTH_FUSING;
  }

  /** An entry for each text that the batch may have. */
  private static List<Entry> texts(Call call) {
    return call.isPreparedBatch() ? call.entries().subList(0, 1) : call.entries();
  }

  /** Null if this batch, which {@link #suits}, cannot be fused or has lately missed too often. */
  static @Nullable Fuser of(KeyedBatch batch) throws SQLException {
    Transaction transaction = batch.transaction;
    FusedWrites server =
        transaction.quietly(() -> batch.dialect.fusedWrites(batch.call.isPreparedBatch()));
    int networkMillis = transaction.sql().networkTimeout() / 4 * 3;
    List<Key> keys = batch.keys();
    if (server == null || keys == null || (networkMillis > 0 && networkMillis < 1000)) {
      return null;
    }
    TableFacts facts = batch.facts();
    FusedStatement history = batch.fusedStatement();
    WriteText text = history.text;
    FusedKeys fusedKeys =
        text != null && history.takeTurn() ? FusedKeys.of(server, batch, keys) : null;
    if (text == null || fusedKeys == null) {
      return null;
    }
    int longest =
        texts(batch.call).stream().mapToInt(entry -> entry.sql().length()).max().orElseThrow();
    FusedSql sql = new FusedSql(server, facts, text, batch.statements(), fusedKeys, longest);
    if (!sql.examine()) {
      return null;
    }
    FusedTable table = FusedTable.of(batch);
    FuseCheck check =
        FuseCheck.of(batch, table, history, undo -> triggersAllow(batch, server, undo));
    return check == null
        ? null
        : new Fuser(batch, server, table, check, history, sql, networkMillis / 1000);
  }

  /** False if the planner has since found the table to have changed. */
  boolean isCurrent() {
    return table.id.equals(batch.writes.id(batch.shape()));
  }

  /** Nothing shows whether a hidden trigger changes a session's variables or temporary tables. */
  private static boolean triggersAllow(KeyedBatch batch, FusedWrites server, Undo undo) {
    return undo == Undo.PLAIN
        || (undo != Undo.INCOMPLETE
            && !(undo == Undo.HIDDEN && batch.transaction.hasSessionData())
            && !(server.triggersStopLaterStamps() && stampsRows(batch)));
  }

  private static boolean stampsRows(KeyedBatch batch) {
    return batch.shape().kind() == Shape.Kind.UPDATE
        && StreamSupport.stream(batch.facts().columns().spliterator(), false)
            .anyMatch(column -> column.is(Column.Mark.ON_UPDATE));
  }

  /**
   * The entries as given. Several statements lock in key order only if the rows are locked first.
   */
  @Nullable Fusion asGiven() throws SQLException {
    return fuse(Arrangement.asGiven(batch.call.count()), false);
  }

  /** The entries as sorted, in statements that each lock only rows past those of the one before. */
  @Nullable Fusion sorted(Arrangement arrangement) throws SQLException {
    return fuse(arrangement, true);
  }

  /**
   * The entries whose rows a lone statement would lock out of key order, unless they are locked
   * first. They are all but the last run of keys that the index has in order.
   */
  List<BoundStatement> toLockFirst() throws SQLException {
    int[] rows = batch.lockOrder().rows;
    int run = rows.length - 1;
    while (run > 0 && sql.keys.ascend(rows[run - 1], rows[run])) {
      run--;
    }
    List<BoundStatement> first = new ArrayList<>(run);
    for (int i = 0; i < run; i++) {
      first.add(batch.statements().get(rows[i]));
    }
    return first;
  }

  private @Nullable Fusion fuse(Arrangement arrangement, boolean ascending) throws SQLException {
    List<FusedSql.Write> writes =
        sql.writes(arrangement.chunks.get(0), batch.lockOrder(), ascending);
    return writes.isEmpty() ? null : new Fusion(this, arrangement, writes);
  }
}
