package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Starts, checks and stops one {@link Watch} of a batch's table, with no harm to the transaction.
 */
final class Watcher {
  /** Then it starts afresh, since older MariaDB may keep some memory from each run. */
  private static final int MAX_PASSES = 4_000;

  final Watch watch;

  private final KeyedBatch batch;
  private final DdlWatches server;

  private Watcher(KeyedBatch batch, DdlWatches server, Watch watch) {
    this.batch = batch;
    this.server = server;
    this.watch = watch;
  }

  /** Null if the server has no watches, or {@link Watches#take} gives none. */
  static @Nullable Watcher of(KeyedBatch batch, Object key, boolean repays) throws SQLException {
    DdlWatches server = batch.dialect.ddlWatches();
    if (server == null) {
      return null;
    }
    Watch watch =
        Watches.of(server)
            .take(key, repays, System.nanoTime(), other -> stop(batch.transaction, server, other));
    if (watch == null) {
      return null;
    } else if (watch.running && watch.passes >= MAX_PASSES) {
      watch.dropReading(System.nanoTime());
      stop(batch.transaction, server, watch);
    }
    return new Watcher(batch, server, watch);
  }

  /** Starts it unless it runs, or has lately failed to start. Returns whether it runs. */
  boolean start() throws SQLException {
    if (watch.running || !watch.isDue(System.nanoTime())) {
      return watch.running;
    }
    Shape shape = batch.shape();
    Shape.Kind kind = shape.kind() == Shape.Kind.DELETE ? Shape.Kind.DELETE : Shape.Kind.UPDATE;
    Boolean started =
        batch.transaction.quietly(
            () -> server.start(watch.name, batch.writes.id(shape), batch.facts(), kind));
    if (Boolean.TRUE.equals(started)) {
      watch.noteStart();
    } else {
      watch.pause(System.nanoTime());
    }
    return watch.running;
  }

  /** See {@link DdlWatches#check}. A watch that has failed once would fail for good. */
  boolean isUnchanged() throws SQLException {
    Boolean unchanged = batch.transaction.quietly(() -> server.check(watch.name));
    if (unchanged == null) {
      // The server has refused it, and would refuse a new one too.
      watch.pause(System.nanoTime());
    } else if (unchanged) {
      watch.passes++;
      return true;
    } else {
      watch.dropReading(System.nanoTime());
    }
    stop();
    return false;
  }

  void stop() throws SQLException {
    stop(batch.transaction, server, watch);
  }

  private static void stop(Transaction transaction, DdlWatches server, Watch watch)
      throws SQLException {
    if (watch.running) {
      watch.running = false;
      transaction.quietly(
          () -> {
            server.stop(watch.name);
            return true;
          });
    }
  }
}
