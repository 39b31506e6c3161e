package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.FusedWrites;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.WriteText;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A batch whose entries commute, as a few large statements. If each finds as many rows as it has
 * entries, and warns of nothing, every entry's count is one. Otherwise the caller must undo them.
 */
final class Fusion {
  final Arrangement arrangement;
  final FusedWrites server;
  private final Transaction transaction;
  private final Shape shape;
  private final TableFacts facts;
  private final FusedStatement history;
  private final List<FusedSql.Write> writes;

  /**
   * When each statement gives up, since the network timeout would close the connection; or zero.
   */
  private final int seconds;

  private Fusion(
      Transaction transaction,
      FusedWrites server,
      Shape shape,
      TableFacts facts,
      FusedStatement history,
      Arrangement arrangement,
      List<FusedSql.Write> writes,
      int seconds) {
    this.transaction = transaction;
    this.server = server;
    this.shape = shape;
    this.facts = facts;
    this.history = history;
    this.arrangement = arrangement;
    this.writes = writes;
    this.seconds = seconds;
  }

  /** Whether the call is of a kind that may be fused. A replay's is not. */
  static boolean suits(Call call, TableSettings settings) {
    Shape.Kind kind = call.shapes().get(0).kind();
    return settings.fuse()
        && settings.chunkSize() == 0
        && !settings.isolateFailures()
        && call.isBatch()
        && call.entries().size() > 1
        && call.shapes().size() == 1
        && (kind == Shape.Kind.UPDATE || kind == Shape.Kind.DELETE)
        && call.entries().stream().allMatch(entry -> entry.isPrepared() == call.isPreparedBatch())
        // The optimizer's hints would be lost with the comments.
        && texts(call).stream().noneMatch(entry -> entry.sql().contains("/*+"));
  }

  /** An entry for each text that the batch may have. */
  private static List<Entry> texts(Call call) {
    return call.isPreparedBatch() ? call.entries().subList(0, 1) : call.entries();
  }

  /** Fuses the entries that the arrangement sends; null if they cannot be. */
  static @Nullable Fusion of(
      Transaction transaction,
      Call call,
      FusedWrites server,
      Writes verdicts,
      List<BoundStatement> statements,
      KeyOrder order,
      Arrangement arrangement)
      throws SQLException {
    Shape shape = statements.get(0).shape();
    TableFacts facts = verdicts.facts(shape);
    Column key = facts.key().get(0);
    int[] sent = arrangement.chunks.get(0);
    long[] keys = order.wholeNumbers(sent);
    int networkMillis = transaction.sql().connection().getNetworkTimeout() / 4 * 3;

    if (keys == null
        || key.type().family() != ColumnType.Family.NUMBER
        || facts.is(TableFacts.Mark.UNORDERED_RANGES)
        || facts.is(TableFacts.Mark.HISTORY)
        || (networkMillis > 0 && networkMillis < 1000)) {
      return null;
    }
    boolean joined = transaction.dialect().mayJoinTexts(call.count());
    if (!call.isPreparedBatch() && LiteralTexts.mayBeMisread(call.entries(), joined)) {
      return null;
    }
    int keySlot = verdicts.verdict(shape).key.get(0).slot();
    FusedStatement history =
        FusedStatement.of(transaction.dialect().server(), shape, key.name(), keySlot);
    WriteText text = history.text;
    if (text == null || !history.takeTurn()) {
      return null;
    }
    BoundStatement[] entries = new BoundStatement[sent.length];
    Arrays.setAll(entries, i -> statements.get(sent[i]));
    int longest = texts(call).stream().mapToInt(entry -> entry.sql().length()).max().orElseThrow();
    List<FusedSql.Write> writes = new FusedSql(server, facts, text, entries, keys).writes(longest);
    return writes.isEmpty()
        ? null
        : new Fusion(
            transaction, server, shape, facts, history, arrangement, writes, networkMillis / 1000);
  }

  /** Whether the table is still as it was when the statements were made. May ask the server. */
  boolean tableIsUnchanged() throws SQLException {
    TableName table = Objects.requireNonNull(shape.target()).table();
    return facts.equals(transaction.catalog().currentFacts(table, shape));
  }

  /** Returns whether the statements did just what the entries would have. */
  boolean send(Call call, VendorStatement statement) throws SQLException {
    QueryRunner sql = transaction.sql();
    for (FusedSql.Write write : writes) {
      long start = System.nanoTime();
      try {
        int rows =
            call.isPreparedBatch()
                ? sql.write(write.query, seconds)
                : sql.write(statement.jdbc(), write.query, seconds);
        if (rows != write.rows) {
          history.missed();
          return false;
        }
      } catch (SQLException e) {
        Failure failure = transaction.dialect().classify(e);
        boolean late = failure == Failure.CANCELLED && ranOutOfTime(e, start);
        if (late || failure == Failure.ORDINARY) {
          history.missed();
        }
        throw late ? new SQLException("A fused statement ran out of a time limit") : e;
      } catch (RuntimeException e) {
        history.missed();
        throw new SQLException("The vendor's driver refused a fused statement", e);
      }
    }
    history.succeeded();
    return true;
  }

  /** Whether a limit ended the statement that each entry would have had to itself. */
  private boolean ranOutOfTime(SQLException failure, long start) {
    return !transaction.sql().deadline().isCancelled()
        && (transaction.dialect().lockQueries().isTimeLimit(failure)
            || (seconds > 0
                && !transaction.sql().deadline().hasExpired()
                && System.nanoTime() - start >= TimeUnit.SECONDS.toNanos(seconds)));
  }
}
