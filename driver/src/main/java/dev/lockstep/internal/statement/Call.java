package dev.lockstep.internal.statement;

import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One {@code execute} call of any form. It holds no object of the vendor's. */
public final class Call {
  /** What sets a statement apart from an ordinary one. */
  public enum Flag {
    /** Generated keys were asked for. */
    KEYS,
    /** Its results are updatable. */
    UPDATABLE,
    /** Lockstep does not know all that it will send, or in which schema: it runs untouched. */
    OPAQUE
  }

  private final StatementSpec spec;
  private final Invocation<?> invocation;
  private final Set<Flag> flags;
  private final List<Entry> entries;
  private final List<Shape> shapes;
  private final @Nullable Batch batch;
  private final @Nullable Entry bindings;
  private final boolean repeatable;
  private List<Entry> followers = List.of();
  private @Nullable SQLWarning warnings;

  /** A single execution; {@code intact} is false if the driver may send other values than ours. */
  public Call(
      StatementSpec spec, Invocation<?> invocation, Set<Flag> flags, Entry entry, boolean intact) {
    this.spec = spec;
    this.invocation = invocation;
    this.flags = flags;
    entries = intact ? List.of(entry) : List.of();
    shapes = shapesOf(entry);
    batch = null;
    bindings = null;
    repeatable = entry.use() && intact;
  }

  /** A batch, and the values that its statement must be left with, if it is prepared. */
  public Call(
      StatementSpec spec,
      Invocation<long[]> invocation,
      Set<Flag> flags,
      Batch batch,
      @Nullable Entry bindings) {
    this.spec = spec;
    this.invocation = invocation;
    this.flags = flags;
    entries = batch.entries();
    shapes = List.copyOf(batch.shapes());
    this.batch = batch;
    this.bindings = bindings;
    repeatable = batch.repeatable() && (bindings == null || bindings.repeatable());
  }

  private static List<Shape> shapesOf(Entry entry) {
    List<ParsedStatement> statements = entry.statements();
    if (statements.size() == 1) {
      return List.of(statements.get(0).shape());
    }
    Set<Shape> distinct = new LinkedHashSet<>();
    statements.forEach(parsed -> distinct.add(parsed.shape()));
    return List.copyOf(distinct);
  }

  public StatementSpec spec() {
    return spec;
  }

  public boolean is(Flag flag) {
    return flags.contains(flag);
  }

  public boolean isBatch() {
    return batch != null;
  }

  /** Whether the entries are a prepared statement's. */
  public boolean isPreparedBatch() {
    return bindings != null;
  }

  /** What the call sends; empty if Lockstep does not know. */
  public List<Entry> entries() {
    return entries;
  }

  /** How many entries the call has, known or not. */
  public int count() {
    return batch == null ? 1 : batch.count();
  }

  /** Whether the call is known to be exactly one SQL statement. */
  public boolean isSingleStatement() {
    return entries.size() == 1 && entries.get(0).statements().size() == 1;
  }

  /** Whether it may have rows to fetch, generated keys aside. */
  public boolean mayReturnRows() {
    boolean rows = false;
    for (Shape shape : shapes) {
      rows |= shape.returnsRows() || !shape.understood();
    }
    return rows && !isBatch();
  }

  /** The distinct statements, in order. */
  public List<Shape> shapes() {
    return shapes;
  }

  /** The tables that the call locks, in the order that it names them. */
  public List<TableName> locked() {
    if (shapes.size() == 1) {
      return shapes.get(0).locked();
    }
    Set<TableName> tables = new LinkedHashSet<>();
    shapes.forEach(shape -> tables.addAll(shape.locked()));
    return new ArrayList<>(tables);
  }

  /** Whether every value can be sent again. */
  public boolean repeatable() {
    return repeatable && !is(Flag.OPAQUE);
  }

  /** Whether Lockstep let go of the entries for their size. */
  public boolean outgrown() {
    return batch != null && batch.outgrown();
  }

  /** Whether an earlier batch of the same run has locked this one's rows. */
  public boolean lockedAhead() {
    return batch != null && batch.lockedAhead();
  }

  /** The entries of other batches whose rows this call locks too. A replay locks them again. */
  public List<Entry> followers() {
    return followers;
  }

  public void followers(List<Entry> followers) {
    this.followers = followers;
  }

  /** The call's warnings, if Lockstep had to fetch them before a commit of its own cleared them. */
  public @Nullable SQLWarning warnings() {
    return warnings;
  }

  public void warnings(@Nullable SQLWarning warnings) {
    this.warnings = warnings;
  }

  /** About how many bytes of heap the call keeps, a prepared statement's text aside. */
  public long size() {
    long size = 160 + spec.size() + (batch == null ? 0 : 320 + batch.size());
    size += bindings == null ? 0 : bindings.size();
    for (Entry entry : batch == null ? entries : followers) {
      size += entry.size();
    }
    return size;
  }

  /** Notes that the call has run: from now on, whoever keeps it must reserve its {@link #size}. */
  public void release() {
    if (batch != null) {
      batch.release();
    }
  }

  /** Sends the call as the application gave it. */
  public Object send(Statement statement, boolean loaded) throws SQLException {
    if (loaded) {
      return invocation.on(statement);
    } else if (isBatch()) {
      return send(statement, entries);
    }
    entries.get(0).bind(statement);
    return invocation.on(statement);
  }

  /** Sends these entries as the statement's batch, and leaves it the application's values. */
  public long[] send(Statement statement, List<Entry> some) throws SQLException {
    statement.clearBatch();
    long[] counts;
    try {
      Entry.addAll(some, statement);
      counts = (long[]) invocation.on(statement);
    } catch (SQLException | RuntimeException e) {
      try {
        bindAgain(statement);
      } catch (SQLException unusable) {
        // The first failure is the one that says why.
      }
      throw e;
    }
    bindAgain(statement);
    return counts;
  }

  /** Done after the batch, since some drivers leave the values of the entry that ran last. */
  private void bindAgain(Statement statement) throws SQLException {
    if (bindings != null && !statement.isClosed()) {
      bindings.bind(statement);
    }
  }

  /** The exception for a failure after which nothing of this call stands. */
  public SQLException nothingApplied(SQLException cause) {
    if (!isBatch()) {
      return cause;
    }
    long[] failed = new long[count()];
    Arrays.fill(failed, Statement.EXECUTE_FAILED);
    boolean ofBatch = cause instanceof BatchUpdateException;
    if (ofBatch && Arrays.equals(((BatchUpdateException) cause).getLargeUpdateCounts(), failed)) {
      return cause;
    }
    // Frameworks classify by the cause or the next exception, so both stay the vendor's.
    Throwable root = ofBatch && cause.getCause() != null ? cause.getCause() : cause;
    BatchUpdateException exception =
        new BatchUpdateException(
            cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), failed, root);
    SQLException next = ofBatch ? cause.getNextException() : cause;
    if (next != null) {
      exception.setNextException(next);
    }
    return exception;
  }
}
