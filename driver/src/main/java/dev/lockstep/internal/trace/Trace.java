package dev.lockstep.internal.trace;

import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.sql.NamedRows;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction did. Only its own connection writes it, and it does not change once it has
 * ended. The values are kept in memory, and never logged.
 */
public final class Trace {
  private static final int STATEMENT_BYTES = 160;

  public final CodePath path;

  /** Whether the application has said that it will not write. */
  public final boolean readOnly;

  public final long began;

  /** Where in the application it began, if that was looked up; otherwise all of its path. */
  public final CodePath.Site site;

  /** Whether its path's keys are in use, so that it is worth keeping as a sample. */
  public boolean studied;

  /** Null until its first lock. */
  @Nullable LockSequence sequence;

  boolean committed;
  boolean deadlocked;

  /** Whether it did more than was kept. */
  boolean truncated;

  /** The pattern of its first locking statement. */
  long firstLock;

  final List<TracedStatement> statements = new ArrayList<>();

  private final int budget;
  private final AtomicInteger bytes = new AtomicInteger();
  private volatile boolean ended;
  private int calls;
  private int firstOfCall;

  /** Each row that a locking statement names counts one, and so does one that names none. */
  private int locks;

  /** The number of the first call that may have locked a row which was there before. */
  private int firstOldRowCall = Integer.MAX_VALUE;

  Trace(CodePath path, CodePath.Site site, boolean readOnly, int budget, long began) {
    this.path = path;
    this.site = site;
    this.readOnly = readOnly;
    this.budget = budget;
    this.began = began;
  }

  /** A query that calls an unknown function counts as a lock, on unknown tables. */
  public static boolean mayLock(Shape shape) {
    return shape.mayLock()
        || (shape.kind() == Shape.Kind.SELECT && shape.unconfirmed().purity == Purity.UNKNOWN);
  }

  /** Whether a call before the latest may have locked a row that was there before. */
  public boolean heldOldRows() {
    return firstOldRowCall < calls - 1;
  }

  /** Whether the latest call is the first that may. */
  public boolean beginsToLockOldRows() {
    return firstOldRowCall == calls - 1;
  }

  public boolean hasLocked() {
    return locks > 0;
  }

  public boolean isAtFirstCall() {
    return calls == 1;
  }

  /** Whether it has lost a deadlock, even if it was then replayed. */
  public boolean hasDeadlocked() {
    return deadlocked;
  }

  public boolean isCommitted() {
    return committed;
  }

  /** Whether it can deadlock by itself: it takes several locks, and not only by inserting. */
  public boolean takesSeveralLocks() {
    return locks > 1 && firstOldRowCall != Integer.MAX_VALUE;
  }

  /** Whether its statements show more than one lock, of any sort. */
  boolean showsSeveralLocks() {
    return locks > 1;
  }

  /** The statements of the latest call, as far as they were kept. */
  public List<TracedStatement> currentCall() {
    return statements.subList(firstOfCall, statements.size());
  }

  /** The tables whose old rows it has locked, or tried to. */
  public Set<TableName> contestedTables() {
    Set<TableName> tables = new LinkedHashSet<>();
    for (TracedStatement statement : statements) {
      if (statement.locksOldRows()) {
        tables.addAll(statement.locked);
      }
    }
    return tables;
  }

  /** How it last named a table of this name, by locking it if it has; null if it has not. */
  public @Nullable TableName spelling(String table) {
    TableName read = null;
    for (int i = statements.size() - 1; i >= 0; i--) {
      TracedStatement statement = statements.get(i);
      for (TableName locked : statement.locked) {
        if (locked.simpleName().equals(table)) {
          return locked;
        }
      }
      read = read == null && statement.tableName().equals(table) ? statement.table : read;
    }
    return read;
  }

  /** Its plain reads, in order. */
  public List<TracedStatement> plainReads() {
    List<TracedStatement> reads = new ArrayList<>(statements);
    reads.removeIf(statement -> statement.mayLock);
    return reads;
  }

  /** Adds a call that is about to run. */
  void add(Call call) {
    firstOfCall = statements.size();
    for (Shape shape : call.shapes()) {
      if (mayLock(shape)) {
        firstLock = locks == 0 ? shape.pattern() : firstLock;
        locks += Math.min(2, Math.max(call.count(), shape.namedRows().count()));
        locks += call.isSingleStatement() || call.isBatch() ? 0 : 1;
        firstOldRowCall =
            shape.kind() == Shape.Kind.INSERT ? firstOldRowCall : Math.min(firstOldRowCall, calls);
      }
    }
    List<Entry> entries = call.entries();
    truncated |= entries.isEmpty() || bytes.get() >= budget;
    Shape last = null;
    for (int i = 0; i < entries.size() && bytes.get() < budget; i++) {
      for (int part = 0; part < entries.get(i).statements().size(); part++) {
        BoundStatement bound = entries.get(i).statement(part);
        if (!bound.shape().equals(last) && reserve(STATEMENT_BYTES)) {
          last = bound.shape();
          statements.add(new TracedStatement(last, calls));
        }
        if (bound.shape().equals(last)) {
          addValues(bound, statements.get(statements.size() - 1));
        }
      }
    }
    calls++;
  }

  void end() {
    ended = true;
  }

  int bytes() {
    return bytes.get();
  }

  /** Results may fill half, so that they leave room for the locks that follow them. */
  boolean reserveForResults(int size) {
    return !ended && bytes.get() + size < budget / 2 && bytes.addAndGet(size) > 0;
  }

  private void addValues(BoundStatement bound, TracedStatement statement) {
    NamedRows named = bound.shape().namedRows();
    for (int row = 0; row < named.count() && bytes.get() < budget; row++) {
      @Nullable Object[] values = new Object[named.columns.size()];
      int size = 24;
      for (int column = 0; column < values.length; column++) {
        values[column] = KeyValues.keep(bound.object(named.slot(row, column)));
        size += KeyValues.size(values[column]);
      }
      statement.values.add(values);
      reserve(size);
    }
  }

  private boolean reserve(int size) {
    boolean fits = bytes.addAndGet(size) < budget;
    truncated |= !fits;
    return fits;
  }
}
