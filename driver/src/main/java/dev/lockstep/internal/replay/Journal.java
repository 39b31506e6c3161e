package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Reservation;
import dev.lockstep.internal.statement.Values;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has done, in order, within {@code retry-memory} and Lockstep's share of the
 * heap.
 *
 * <p>Only the holder of the connection's call lock adds items or replays them. But results are read
 * and closed outside that lock, by any thread, and must never wait for a call. So this object's
 * monitor, which is never held around the vendor's driver, guards what they change, here and in the
 * items. Dropping the journal replaces its lists and leaves the old ones to whoever is walking
 * them. A replay is refused if another thread is using a result when it starts, or does so before
 * it ends.
 */
final class Journal {
  private static final int ITEM_SIZE = 128;

  /** A connection has one journal, so a short one can spare itself the shared count of the heap. */
  private static final int UNRESERVED = 12 << 10;

  /** A shape that only the journal still holds keeps its analysis alive. */
  private static final int SHAPE_SIZE = 1024;

  private static final int SHAPE_SIZE_PER_CHAR = 24;

  /** One thing to do again. */
  @FunctionalInterface
  interface Item {
    void replay(CallRepeater repeater) throws SQLException, Refused;

    /** Whether another thread than this one may be in the middle of using its outcome. */
    default boolean inUseElsewhere() {
      return false;
    }

    /** The whole replay has matched: its results become the application's. */
    default void takeOver() {}

    /** The replay is over: closes whatever the application will not read from. */
    default void discard() throws SQLException {}

    /** There will be no replay, so whatever was kept for one can go. */
    default void forget() {}
  }

  private final Transaction transaction;
  private final long limit;
  private final Replayer replayer;
  private final Reservation reservation = new Reservation();
  private List<Item> items = new ArrayList<>();
  private List<Execution> executions = new ArrayList<>();
  private Set<Shape> shapes = new LinkedHashSet<>();
  private List<Item> preamble = new ArrayList<>(0);
  private List<Savepoint> savepoints = new ArrayList<>(0);
  private List<WeakReference<Statement>> streamedDraws = List.of();
  private @Nullable String lastSql;
  private @Nullable ShownKeys lastInsert;
  private @Nullable Refusal refusal;
  private volatile boolean recording = true;
  private volatile boolean ended;
  private volatile long size;
  private @Nullable Thread replaying;
  private int beforeLastDraw = -1;

  /** Grants results the room to keep their values, up to a bound for the whole transaction. */
  final IntPredicate keepRoom = this::keep;

  private int keptBytes;

  /** Whether it has locked anything but by inserting. */
  private boolean lockedOldRows;

  Journal(Transaction transaction, long limit, Replayer replayer) {
    this.transaction = transaction;
    this.limit = limit;
    this.replayer = replayer;
  }

  Transaction transaction() {
    return transaction;
  }

  Replayer replayer() {
    return replayer;
  }

  boolean recording() {
    return recording;
  }

  /** Whether the transaction is over. */
  boolean ended() {
    return ended;
  }

  /** Why the transaction cannot be replayed; null if nothing recorded stands in the way. */
  synchronized @Nullable Refusal refusal() {
    return refusal;
  }

  synchronized List<Item> items() {
    return items;
  }

  /** The items that ran SQL. */
  synchronized List<Execution> executions() {
    return executions;
  }

  /** The distinct statements that were recorded, in order. */
  synchronized Set<Shape> shapes() {
    return shapes;
  }

  /** What must be done again after every rollback, before anything else. */
  synchronized List<Item> preamble() {
    return preamble;
  }

  /** The application's savepoints that have not been released, oldest first. */
  synchronized List<Savepoint> savepoints() {
    return savepoints;
  }

  /** The most bytes of one value that are read to be compared. */
  long valueLimit() {
    return Math.min(limit, Values.MAX_SIZE);
  }

  /** What the journal leaves of {@code retry-memory}. */
  long room() {
    return limit - size;
  }

  /** Starts a replay, or another attempt at one, on this thread. */
  synchronized void beginReplay() throws Refused {
    if (items.stream().anyMatch(Item::inUseElsewhere)) {
      refuse(Refusal.OTHER_THREAD);
    }
    checkRecording();
    replaying = Thread.currentThread();
  }

  /** Notes that this thread starts to use a result, which a replay on another would not show it. */
  synchronized void resultUsed() {
    if (replaying != null && !replaying.equals(Thread.currentThread())) {
      refuse(Refusal.OTHER_THREAD);
    }
  }

  /** Ends a replay that has matched, by moving every result over at once. */
  synchronized void takeOver() throws Refused {
    checkRecording();
    items.forEach(Item::takeOver);
    replaying = null;
  }

  /** Throws if the journal has been dropped. */
  synchronized void checkRecording() throws Refused {
    if (!recording) {
      throw new Refused(refusal == null ? Refusal.INTERRUPTED : refusal);
    }
  }

  /** Records a call that has run; returns null if the journal is no longer kept. */
  @SuppressWarnings("ReferenceEquality") // An equal text in another string takes memory again.
  synchronized @Nullable Execution add(
      Call call,
      Statement statement,
      LockedRows locked,
      boolean readsLastKey,
      boolean existenceCheck,
      boolean mayHaveCounters) {
    if (!recording) {
      return null;
    }
    long added = call.size();
    for (Shape each : call.shapes()) {
      added +=
          shapes.add(each) ? SHAPE_SIZE + (long) SHAPE_SIZE_PER_CHAR * each.text().length() : 0;
    }
    Entry first = call.entries().get(0);
    if (first.sql() != lastSql) {
      lastSql = first.sql();
      added += first.textSize();
    }
    boolean insert = isInsert(call);
    ShownKeys keys = readsLastKey ? lastInsert : insert ? new ShownKeys() : null;
    Shape shape = call.shapes().get(0);
    boolean leavesLastKey =
        shape.written().isEmpty()
            || shape.kind() == Shape.Kind.UPDATE
            || shape.kind() == Shape.Kind.DELETE;
    if (!leavesLastKey || !call.isSingleStatement()) {
      // After an upsert or a batch, the session's last key may be that of any row, or an older one.
      lastInsert = shape.kind() == Shape.Kind.INSERT && !call.isBatch() ? keys : null;
    }
    added += keys == null ? 0 : ITEM_SIZE;
    Execution execution =
        new Execution(this, call, statement, locked, insert, keys, existenceCheck);
    lockedOldRows |= !insert && shape.mayLock();
    if (call.isSingleStatement() && shape.kind() == Shape.Kind.SELECT && !shape.mayLock()) {
      execution.mayReadCounters = mayHaveCounters && !lockedOldRows;
      execution.mayBeUnordered =
          transaction.dialect().has(Trait.UPDATES_MOVE_ROWS) && shape.selectList().unordered;
    }
    executions.add(execution);
    add(execution);
    grow(added);
    return recording ? execution : null;
  }

  private static boolean isInsert(Call call) {
    Target first = call.shapes().get(0).unconfirmed().target;
    for (Shape shape : call.shapes()) {
      Target target = shape.unconfirmed().target;
      if (first == null
          || target == null
          || target.insertRows().isEmpty()
          || !target.table().equals(first.table())) {
        return false;
      }
    }
    for (Entry entry : call.entries()) {
      if (entry.statements().size() != 1) {
        return false;
      }
    }
    return true;
  }

  /** Notes a bare draw from a sequence, which is not run again. */
  synchronized void drew(Statement statement, boolean streamed) {
    if (!recording) {
      return;
    }
    beforeLastDraw = executions.size();
    if (streamed) {
      streamedDraws = streamedDraws.isEmpty() ? new ArrayList<>() : streamedDraws;
      streamedDraws.add(new WeakReference<>(statement));
      grow(ITEM_SIZE);
    }
  }

  /** How many executions came before the last bare draw; negative if there was none. */
  synchronized int beforeLastDraw() {
    return beforeLastDraw;
  }

  /** The statements of the bare draws whose values come through a server cursor. */
  synchronized List<WeakReference<Statement>> streamedDraws() {
    return streamedDraws;
  }

  synchronized void add(Item item) {
    if (recording) {
      items.add(item);
      grow(ITEM_SIZE);
    }
  }

  void grow(long bytes) {
    if (bytes != 0 && recording) {
      resize(bytes);
    }
  }

  private synchronized boolean keep(int bytes) {
    // Keeping is optional, so it must not be what makes the journal too large.
    boolean fits = bytes <= 0 || (bytes <= Digest.MAX_KEPT - keptBytes && bytes < room() / 2);
    if (fits) {
      keptBytes += bytes;
      grow(bytes);
    }
    return fits;
  }

  private synchronized void resize(long change) {
    if (recording) {
      size += change;
      if (room() < 0 || !reservation.resize(Math.max(0, size - UNRESERVED))) {
        refuse(Refusal.TOO_LARGE);
      }
    }
  }

  /** Stops recording and frees the memory. The first reason is the one that is kept. */
  synchronized void refuse(Refusal reason) {
    if (recording) {
      refusal = reason;
      stop();
    }
  }

  synchronized void end() {
    ended = true;
    if (recording) {
      stop();
    }
  }

  private void stop() {
    recording = false;
    size = 0;
    reservation.release();
    replaying = null;
    for (int i = 0; i < items.size(); i++) {
      items.get(i).forget();
    }
    items = List.of();
    executions = List.of();
    shapes = Set.of();
    beforeLastDraw = -1;
    streamedDraws = List.of();
    lastSql = null;
    lastInsert = null;
    preamble = new ArrayList<>(0);
    savepoints = new ArrayList<>(0);
  }
}
