package dev.lockstep.replay;

import dev.lockstep.call.Call;
import dev.lockstep.call.Entry;
import dev.lockstep.context.Context;
import dev.lockstep.event.Refusal;
import dev.lockstep.sql.Shape;
import dev.lockstep.value.Values;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one transaction has done, in order, within {@code retry-memory}. */
final class Journal {
  private static final int ITEM_SIZE = 128;

  /** A shape that only the journal still holds keeps its analysis alive. */
  private static final int SHAPE_SIZE = 1024;

  private static final int SHAPE_SIZE_PER_CHAR = 24;

  /** One thing to do again. */
  @FunctionalInterface
  interface Item {
    void replay(Rerunner rerunner) throws SQLException, Refused;

    /** The whole replay has matched: its results become the application's. */
    default void takeOver() throws SQLException {}

    /** The replay is abandoned. */
    default void discard() throws SQLException {}

    /** There will be no replay, so whatever was kept for one can go. */
    default void forget() {}
  }

  private final Context context;
  private final Recovery recovery;
  private List<Item> items = new ArrayList<>();
  private Set<Shape> shapes = new LinkedHashSet<>();
  private final List<Item> preamble = new ArrayList<>(0);
  private final List<Savepoint> savepoints = new ArrayList<>(0);
  private List<WeakReference<Statement>> streamedDraws = List.of();
  private @Nullable String lastSql;
  private @Nullable Refusal refusal;
  private boolean recording = true;
  private boolean ended;
  private long size;
  private int itemsBeforeDraw;

  Journal(Context context, Recovery recovery) {
    this.context = context;
    this.recovery = recovery;
  }

  Context context() {
    return context;
  }

  Recovery recovery() {
    return recovery;
  }

  boolean recording() {
    return recording;
  }

  /** Whether the transaction is over. */
  boolean ended() {
    return ended;
  }

  /** Why the transaction cannot be replayed; null if nothing recorded stands in the way. */
  @Nullable Refusal refusal() {
    return refusal;
  }

  List<Item> items() {
    return items;
  }

  /** The distinct statements that were recorded, in order. */
  Set<Shape> shapes() {
    return shapes;
  }

  /** What must be done again after every rollback, before anything else. */
  List<Item> preamble() {
    return preamble;
  }

  /** The application's savepoints that have not been released, oldest first. */
  List<Savepoint> savepoints() {
    return savepoints;
  }

  /** The most bytes of one value that are read to be compared. */
  long valueLimit() {
    return Math.min(context.settings().retryMemory(), Values.MAX_SIZE);
  }

  /** What the journal leaves of {@code retry-memory}. */
  long room() {
    return context.settings().retryMemory() - size;
  }

  Digest newDigest() {
    return new Digest(valueLimit());
  }

  /** Records a call that has run; returns null if the journal is no longer kept. */
  @SuppressWarnings("ReferenceEquality") // An equal text in another string takes memory again.
  @Nullable Execution add(Call call, Statement statement, LockedRows locked) {
    if (!recording) {
      return null;
    }
    long added = call.size();
    for (Shape shape : call.shapes()) {
      added +=
          shapes.add(shape) ? SHAPE_SIZE + (long) SHAPE_SIZE_PER_CHAR * shape.text().length() : 0;
    }
    Entry first = call.entries().get(0);
    if (first.sql() != lastSql) {
      lastSql = first.sql();
      added += first.textSize();
    }
    Execution execution = new Execution(this, call, statement, locked);
    add(execution);
    grow(added);
    return recording ? execution : null;
  }

  /** Notes a bare draw from a sequence, which is not run again. */
  void drew(Statement statement, boolean streamed) {
    if (!recording) {
      return;
    }
    itemsBeforeDraw = items.size();
    if (streamed) {
      streamedDraws = streamedDraws.isEmpty() ? new ArrayList<>() : streamedDraws;
      streamedDraws.add(new WeakReference<>(statement));
      grow(ITEM_SIZE);
    }
  }

  List<Item> beforeLastDraw() {
    return items.subList(0, itemsBeforeDraw);
  }

  /** The statements of the bare draws whose values come through a server cursor. */
  List<WeakReference<Statement>> streamedDraws() {
    return streamedDraws;
  }

  void add(Item item) {
    if (recording) {
      items.add(item);
      grow(ITEM_SIZE);
    }
  }

  void grow(long bytes) {
    if (bytes != 0 && recording) {
      size += bytes;
      if (room() < 0) {
        refuse(Refusal.TOO_LARGE);
      }
    }
  }

  /** Stops recording and frees the memory. The first reason is the one that is kept. */
  void refuse(Refusal reason) {
    if (recording) {
      refusal = reason;
      stop();
    }
  }

  void end() {
    ended = true;
    stop();
  }

  private void stop() {
    recording = false;
    size = 0;
    items.forEach(Item::forget);
    items = List.of();
    shapes = Set.of();
    itemsBeforeDraw = 0;
    streamedDraws = List.of();
    lastSql = null;
    preamble.clear();
    savepoints.clear();
  }
}
