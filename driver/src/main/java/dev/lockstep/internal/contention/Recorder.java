package dev.lockstep.internal.contention;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Enters one connection's transactions in their database's history, and learns from their
 * deadlocks.
 */
public final class Recorder {

  public final DatabaseHistory history;

  private Settings settings;
  private final LongSupplier sessionId;
  private @Nullable Long session;
  private final String server;
  private @Nullable PathId pathId;
  private boolean readOnly;
  private @Nullable TransactionRecord record;
  private long callBegan;
  private @Nullable Lesson lesson;

  /**
   * The deadlock that the transaction has lost: how long it has cost, and whether rows explain it.
   */
  private boolean lost;

  private long lostNanos;
  private boolean lostInThisCall;
  private boolean explained;

  /** {@code sessionId} gives the server's id for the connection. */
  public Recorder(String server, Settings settings, LongSupplier sessionId) {
    this.settings = settings;
    this.sessionId = sessionId;
    this.server = server;
    history = DatabaseHistory.of(server);
  }

  /** Takes new settings, between transactions. */
  public void use(Settings settings) {
    this.settings = settings;
  }

  public void setReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
  }

  /** Null until the transaction reads a table or takes a lock. */
  public @Nullable TransactionRecord record() {
    return record;
  }

  public @Nullable PathId pathId() {
    return record == null ? null : pathId;
  }

  /** What the transaction has locked; null if nothing. */
  public @Nullable LockSequence sequence() {
    return record == null ? null : record.sequence;
  }

  /** Whether the transaction's kind has so far only ever read. */
  public boolean expectsOnlyReads() {
    TransactionRecord current = record;
    return current != null && current.kind.hasOnlyRead();
  }

  /** When the latest call was sent. */
  public long callBegan() {
    return callBegan;
  }

  /** Notes a call before it comes to any gate. */
  public void arrived(Call call, boolean autoCommit) {
    if (record == null && call.count() > 0) {
      for (Shape shape : call.shapes()) {
        if (record == null && (shape.mayLock() || (!autoCommit && !shape.tables().isEmpty()))) {
          record = begin(shape, autoCommit);
        }
      }
    }
    if (record != null) {
      record.add(call);
    }
  }

  private TransactionRecord begin(Shape first, boolean autoCommit) {
    pathId = new PathId(server, first);
    TransactionKind root = history.kind(first, pathId.method);
    TransactionKind kind = autoCommit ? root : root.atThisSite(settings.hasNamedGates());
    int bytes =
        isStudied(kind) ? TransactionRecord.STUDIED_BYTES : TransactionRecord.ORDINARY_BYTES;
    TransactionRecord begun = new TransactionRecord(kind, readOnly, bytes);
    history.began(begun);
    return begun;
  }

  private boolean isStudied(TransactionKind kind) {
    return settings.hasLockLoaded() || !kind.meetings().isEmpty();
  }

  /**
   * Notes that the call has passed the gates.
   *
   * @param reversed is told of two transactions that lock two tables in opposite orders
   */
  public void sending(Call call, BiConsumer<LockOrders.Pair, LockOrders.Pair> reversed) {
    callBegan = System.nanoTime();
    if (record == null) {
      return;
    }
    record.sending(callBegan);
    if (history.isTimeToLook(callBegan) && !settings.observe()) {
      Faults.guard(() -> Lessons.learnFromStalls(history, settings, callBegan));
    }
    List<Shape> shapes = call.shapes();
    int executions = call.isSingleStatement() ? 1 : Math.max(call.count(), 2);
    for (int i = 0; i < shapes.size() && call.count() > 0; i++) {
      if (shapes.get(i).mayLock()) {
        StatementSummary statement = StatementSummary.of(shapes.get(i));
        LockSequence sequence = record.sequence;
        if (sequence == null) {
          session = session == null ? sessionId.getAsLong() : session;
          sequence = new LockSequence(session, statement, callBegan);
          record.sequence = sequence;
          record.kind.locked();
        }
        if (sequence.add(statement, executions, callBegan)) {
          history.lockOrders.note(sequence, statement, reversed);
        }
      }
    }
  }

  /** Notes that Order has the call's rows locked in key order. */
  public void ordered() {
    if (record != null) {
      record.currentCall().forEach(statement -> statement.ordered = true);
    }
  }

  /** Notes that the call is over. */
  public void returned() {
    if (record != null) {
      long now = System.nanoTime();
      record.returned(now);
      lostNanos += lostInThisCall ? now - callBegan : 0;
      lostInThisCall = false;
    }
  }

  /** Where the keys go that the application takes from the call's rows; null if nowhere. */
  public @Nullable FetchedRows fetchedRows() {
    List<RecordedStatement> call = record == null ? List.of() : record.currentCall();
    if (record == null || readOnly || call.size() != 1 || call.get(0).kind != Shape.Kind.SELECT) {
      return null;
    }
    FetchedRows rows = new FetchedRows(record, settings.hasLockLoaded());
    call.get(0).fetched = rows;
    return rows;
  }

  /** The other transactions that held locks at some time since the call began, oldest first. */
  public List<TransactionRecord> concurrent(long until) {
    List<TransactionRecord> all = history.recent();
    all.removeIf(
        other ->
            other.equals(record)
                || !Objects.requireNonNull(other.sequence).overlaps(callBegan, until));
    return all;
  }

  /** The same, as what they locked. */
  public List<LockSequence> concurrentSequences(long until) {
    return concurrent(until).stream()
        .map(other -> Objects.requireNonNull(other.sequence))
        .collect(Collectors.toList());
  }

  /**
   * Learns from a deadlock that the transaction has just lost.
   *
   * @param locksHelp whether locking rows sooner can prevent a failure, on this connection
   */
  public void deadlocked(boolean locksHelp) {
    lesson = null;
    TransactionRecord victim = record;
    if (victim == null) {
      return;
    }
    // At SERIALIZABLE a plain read may lock.
    victim.kind.locked();
    if (victim.sequence == null) {
      return;
    }
    long now = System.nanoTime();
    OtherSide side = OtherSide.of(victim, concurrent(now), callBegan, now);
    TransactionRecord winner = side.record == null ? victim : side.record;
    lost = true;
    lostInThisCall = true;
    explained = side.certain && victim.rowOrder().isOpposite(winner.rowOrder());
    lesson =
        Lessons.learn(
            history, victim, side, tables -> new CureLimits(settings, tables, locksHelp, false));
    if (lesson != null) {
      lesson.meeting.unsettledUntil =
          now + Math.min(Meeting.LONGEST_STALL, (now - callBegan) * 3 / 2);
    }
  }

  /** What came of the last deadlock; null if its tables are unknown. */
  public @Nullable Lesson lesson() {
    return lesson;
  }

  /** Notes that the transaction has committed. */
  public void committed() {
    if (record != null) {
      record.committed = true;
    }
  }

  /** Notes that the transaction is over. */
  public void ended() {
    TransactionRecord finished = record;
    if (finished == null) {
      return;
    }
    long now = System.nanoTime();
    Faults.guard(() -> noteEnd(finished, now));
    history.ended(finished, now);
    // Those that wait for it have been woken, so none of them pays for this.
    if (isStudied(finished.kind)) {
      Faults.guard(() -> study(finished));
    }
    record = null;
    lesson = null;
    lost = false;
    lostNanos = 0;
  }

  private void noteEnd(TransactionRecord finished, long now) {
    finished.kind.ended(finished, now);
    LockSequence sequence = finished.sequence;
    if (sequence != null) {
      Pauses.ended(finished, sequence.first.began, history.open());
      HeldUpWork.atEnd(finished, history, now);
    }
  }

  private void study(TransactionRecord finished) {
    countRisks(finished);
    if (finished.committed && finished.hasLocked()) {
      finished.kind.committed(finished, settings.hasLockLoaded());
    }
  }

  private void countRisks(TransactionRecord finished) {
    if (finished.places.isEmpty()) {
      return;
    }
    // A deadlock that was healed is worth only the time that it took.
    double cost =
        finished.committed
            ? Math.min(Risk.FAILURE, 1 + (double) lostNanos / Math.max(1, finished.kind.duration()))
            : Risk.FAILURE;
    for (Place place : finished.places) {
      if (lost) {
        place.lost(cost, explained);
      } else {
        place.passed();
      }
    }
  }
}
