package dev.lockstep.internal.trace;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.diagnosis.StatementSummary;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Writes the trace of each of one connection's transactions. */
public final class Recorder {
  private static final int TRACE_BYTES = 64 << 10;

  /** With {@code lock-loaded}, a key that is not kept is a row that is not locked. */
  private static final int LOCK_LOADED_TRACE_BYTES = 512 << 10;

  public final DatabaseHistory history;

  private final String server;
  private final LongSupplier sessionId;
  private Settings settings;
  private @Nullable Long session;
  private boolean readOnly;
  private @Nullable Trace trace;
  private long callBegan;
  private boolean lostBefore;

  /** {@code sessionId} gives the server's id for the connection. */
  public Recorder(String server, Settings settings, LongSupplier sessionId) {
    this.server = server;
    this.settings = settings;
    this.sessionId = sessionId;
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
  public @Nullable Trace trace() {
    return trace;
  }

  public @Nullable PathId pathId() {
    return trace == null ? null : trace.path.id;
  }

  /** What the transaction has locked; null if nothing. */
  public @Nullable LockSequence sequence() {
    return trace == null ? null : trace.sequence;
  }

  /** Whether the transaction's code path has so far only ever read. */
  public boolean expectsOnlyReads() {
    Trace current = trace;
    return current != null && current.path.hasOnlyRead();
  }

  /** When the latest call was sent. */
  public long callBegan() {
    return callBegan;
  }

  /** Notes a call before it comes to any gate. */
  public void arrived(Call call, boolean autoCommit) {
    if (call.count() == 0) {
      return;
    }
    for (int i = 0; trace == null && i < call.shapes().size(); i++) {
      Shape shape = call.shapes().get(i);
      if (Trace.mayLock(shape) || (!autoCommit && !shape.tables().isEmpty())) {
        CodePath path = history.path(new PathId(server, shape));
        int budget = settings.hasLockLoaded() ? LOCK_LOADED_TRACE_BYTES : TRACE_BYTES;
        trace =
            new Trace(
                path,
                path.site(!autoCommit && settings.hasNamedGates()),
                readOnly,
                budget,
                System.nanoTime());
      }
    }
    if (trace != null) {
      trace.add(call);
    }
  }

  /** Notes that the call has passed the gates. */
  public void sending(Call call) {
    callBegan = System.nanoTime();
    List<Shape> shapes = call.shapes();
    int executions = call.isSingleStatement() ? 1 : Math.max(call.count(), 2);
    for (int i = 0; trace != null && i < shapes.size() && call.count() > 0; i++) {
      if (Trace.mayLock(shapes.get(i))) {
        StatementSummary statement = StatementSummary.of(shapes.get(i));
        if (trace.sequence == null) {
          session = session == null ? sessionId.getAsLong() : session;
          trace.sequence = new LockSequence(callBegan);
          history.add(session, trace.sequence);
          trace.path.locked();
        }
        trace.sequence.add(statement, executions, callBegan);
      }
    }
  }

  /** Where the keys go that the application takes from the call's rows; null if nowhere. */
  public @Nullable FetchedRows fetchedRows(Call call) {
    // What is read after a lock comes too late for a turn, but not for lock-loaded.
    if (trace == null
        || readOnly
        || !call.isSingleStatement()
        || call.shapes().get(0).kind() != Shape.Kind.SELECT
        || trace.currentCall().size() != 1
        || (trace.heldOldRows() && !settings.hasLockLoaded())) {
      return null;
    }
    FetchedRows rows = new FetchedRows(trace, settings.hasLockLoaded());
    trace.currentCall().get(0).fetched = rows;
    return rows;
  }

  /** Notes that the transaction has lost a deadlock. */
  public void deadlocked() {
    lostBefore = trace != null && trace.path.isVictim();
    if (trace != null) {
      trace.deadlocked = true;
      trace.studied = true;
      trace.path.lost(trace);
    }
  }

  /** Whether the code path of the latest deadlock had lost one before. */
  public boolean hadLostBefore() {
    return lostBefore;
  }

  /** Notes that the transaction has committed. */
  public void committed() {
    if (trace != null) {
      trace.committed = true;
    }
  }

  /** Notes that the transaction is over. */
  public void ended() {
    Trace finished = trace;
    trace = null;
    if (finished != null) {
      finished.end();
      if (finished.sequence != null) {
        finished.sequence.end(System.nanoTime());
      }
      Faults.guard(() -> finished.path.ended(finished));
    }
  }
}
