package dev.lockstep.internal.contention;

import dev.lockstep.internal.sql.NamedRows;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has read and locked. Its connection writes it, and other threads read it: to
 * wait for it at a gate, or to learn from a deadlock with it.
 */
public final class TransactionRecord {
  /** The bytes kept of a transaction whose kind has never deadlocked, and of any other. */
  static final int ORDINARY_BYTES = 64 << 10;

  static final int STUDIED_BYTES = 512 << 10;
  private static final int STATEMENT_BYTES = 160;

  public final TransactionKind kind;

  /** Whether the application has said that it will not write. */
  public final boolean readOnly;

  /** How often its loaded rows have been gone through. For its own connection only. */
  public int passes;

  /** How long it has waited for turns since its first call. For its own connection only. */
  long waitedMidway;

  final long began = System.nanoTime();

  /** The thread that sent its latest call; null once it has ended. */
  volatile @Nullable Thread thread = Thread.currentThread();

  /** Whether it was known at its start which loaded rows its kind locks. */
  final boolean keysWereKnown;

  /** Its places at gates and turns. */
  final List<Place> places = new CopyOnWriteArrayList<>();

  /** The tables whose loaded rows were locked for it, and whether all at once. Replaced whole. */
  volatile Map<String, Boolean> lockedAhead = Map.of();

  /** The tables whose rows its own writes take in key order, with no lock ahead. Replaced whole. */
  volatile Set<String> orderedUnaided = Set.of();

  /** Null until its first lock. */
  volatile @Nullable LockSequence sequence;

  /** Null unless it has come to a gate or a turn. */
  volatile @Nullable String schema;

  /** When its first call was sent, and when one last was sent or returned; zero before. */
  volatile long running;

  volatile long lastActive;
  volatile boolean inCall;
  volatile boolean waiting;

  /** Whether others have given up waiting for it. */
  volatile boolean overdue;

  /** Whether it was on either side of a deadlock. */
  volatile boolean deadlocked;

  /** Whether it did more than was kept. */
  volatile boolean truncated;

  /** When the call was sent in which it was last found waiting. */
  volatile long seenStalledSince;

  /** When it was last found idle with rows locked ahead. */
  volatile long seenIdle = began;

  volatile boolean committed;
  volatile boolean ended;

  private final int budget;
  private final AtomicInteger bytes = new AtomicInteger();
  private final List<RecordedStatement> statements = new ArrayList<>();
  private final List<Thread> waiters = new ArrayList<>(0);
  private int calls;
  private int firstOfCall;
  private List<RecordedStatement> currentCall = List.of();
  private volatile @Nullable RowOrder finalOrder;
  private volatile @Nullable Pauses pauses;

  TransactionRecord(TransactionKind kind, boolean readOnly, int budget) {
    this.kind = kind;
    this.readOnly = readOnly;
    this.budget = budget;
    keysWereKnown = kind.loadedKeysInForce().isConfirmed();
  }

  /** The statements of a call, as far as a record would keep them. */
  public List<RecordedStatement> describe(Call call) {
    TransactionRecord alone = new TransactionRecord(kind, readOnly, budget);
    alone.add(call);
    return alone.statements;
  }

  /** Adds a call that is about to run. */
  void add(Call call) {
    List<Entry> entries = call.entries();
    List<RecordedStatement> added = new ArrayList<>(1);
    if (entries.isEmpty()) {
      truncated = true;
    }
    Shape last = null;
    for (int i = 0; i < entries.size() && bytes.get() < budget; i++) {
      Entry entry = entries.get(i);
      for (int part = 0; part < entry.statements().size(); part++) {
        BoundStatement bound = entry.statement(part);
        if (!bound.shape().equals(last) && reserve(STATEMENT_BYTES)) {
          last = bound.shape();
          added.add(new RecordedStatement(last, calls));
        }
        if (bound.shape().equals(last)) {
          addValues(bound, added.get(added.size() - 1));
        }
      }
    }
    calls++;
    currentCall = added;
    synchronized (this) {
      firstOfCall = statements.size();
      for (int i = 0; i < added.size(); i++) {
        statements.add(added.get(i));
      }
    }
    Pauses seen = pauses;
    if (seen != null) {
      seen.check();
    }
  }

  /** Made when first needed, and not kept past its end, so that no chain of records is. */
  synchronized Pauses pauses() {
    Pauses known = pauses == null ? new Pauses(this) : pauses;
    pauses = ended ? null : known;
    return known;
  }

  boolean isOnThreadOf(TransactionRecord other) {
    return Objects.equals(thread, other.thread);
  }

  private void addValues(BoundStatement bound, RecordedStatement statement) {
    NamedRows named = bound.shape().namedRows();
    statement.executions++;
    for (int row = 0; row < named.count() && bytes.get() < budget; row++) {
      @Nullable Object[] values = new Object[named.columns.size()];
      int size = 24;
      for (int column = 0; column < values.length; column++) {
        int slot = named.slot(row, column);
        values[column] = KeyValues.keep(bound.object(slot));
        size += KeyValues.size(values[column]);
      }
      statement.values.add(values);
      reserve(size);
    }
  }

  /** Results may fill half, so that they leave room for the locks that follow them. */
  boolean reserveForResults(int size) {
    return !ended && bytes.get() + size < budget / 2 && reserve(size);
  }

  private boolean reserve(int size) {
    boolean fits = bytes.addAndGet(size) < budget;
    if (!fits) {
      truncated = true;
    }
    return fits;
  }

  void sending(long now) {
    for (int i = firstOfCall; i < statements.size(); i++) {
      statements.get(i).began = now;
    }
    if (running == 0) {
      running = now;
    }
    thread = Thread.currentThread();
    lastActive = now;
    inCall = true;
  }

  void returned(long now) {
    for (int i = firstOfCall; i < statements.size(); i++) {
      statements.get(i).ended = now;
    }
    lastActive = now;
    inCall = false;
  }

  @Nullable Place placeAt(Meeting meeting, Cure cure) {
    for (Place place : places) {
      if (place.meeting.equals(meeting) && place.cure == cure) {
        return place;
      }
    }
    return null;
  }

  public boolean hasLocked() {
    return sequence != null;
  }

  /** Whether it did more than one statement on one row, which can hardly deadlock. */
  boolean takesSeveralSteps() {
    return truncated || statements.size() != 1 || statements.get(0).locksSeveral();
  }

  /** Worked out once if it has ended, since each that stood behind it will ask. */
  RowOrder rowOrder() {
    boolean settled = ended;
    RowOrder order = finalOrder;
    if (order == null) {
      order = new RowOrder(this);
      finalOrder = settled ? order : null;
    }
    return order;
  }

  int bytes() {
    return bytes.get();
  }

  synchronized List<RecordedStatement> statements() {
    return new ArrayList<>(statements);
  }

  /**
   * The statements of the latest call, as far as they were kept. Another thread may ask during the
   * call.
   */
  public List<RecordedStatement> currentCall() {
    return currentCall;
  }

  /** Notes that a table's loaded rows are locked ahead, and whether all in one go. */
  public void lockedAhead(String table, boolean all) {
    Map<String, Boolean> more = new TreeMap<>(lockedAhead);
    more.put(table, all);
    lockedAhead = more;
  }

  /** Notes that its own writes take a table's loaded rows in key order. */
  public void ordersUnaided(String table) {
    Set<String> more = new HashSet<>(orderedUnaided);
    more.add(table);
    orderedUnaided = more;
  }

  boolean isLockedInOrder(String table) {
    return lockedAhead.getOrDefault(table, orderedUnaided.contains(table));
  }

  /** The tables on which it has locked, or tried to lock, rows that were there before. In order. */
  List<String> lockedTables() {
    Set<String> tables = new LinkedHashSet<>();
    for (RecordedStatement statement : statements()) {
      if (statement.locksOldRows()) {
        statement.locked.forEach(table -> tables.add(table.simpleName()));
      }
    }
    return new ArrayList<>(tables);
  }

  /** Whether it has locked more than the rows that it inserted, before its latest call. */
  public boolean holdsOldRows() {
    return truncated
        || statements.subList(0, firstOfCall).stream().anyMatch(RecordedStatement::locksOldRows);
  }

  /** Has the present thread unparked when it ends. */
  synchronized void wakeAtEnd() {
    if (!ended && !waiters.contains(Thread.currentThread())) {
      waiters.add(Thread.currentThread());
    }
  }

  synchronized void end() {
    ended = true;
    thread = null;
    pauses = null;
    for (Thread waiter : waiters) {
      LockSupport.unpark(waiter);
    }
    waiters.clear();
  }
}
