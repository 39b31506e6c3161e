package dev.lockstep.internal.statement;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One {@code execute} call of any form. It is immutable, and holds no object of the vendor's. */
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

  /** The values that a prepared statement must be left with after its batch. */
  final @Nullable Entry bindings;

  private final StatementSpec spec;
  private final Invocation invocation;
  private final Set<Flag> flags;
  private final String sql;
  private final List<Entry> entries;
  private final List<Shape> shapes;
  private final @Nullable Batch batch;
  private final boolean repeatable;
  private final List<List<Entry>> followers;

  /** A single execution; {@code intact} is false if the driver may send other values than ours. */
  public Call(
      StatementSpec spec, Invocation invocation, Set<Flag> flags, Entry entry, boolean intact) {
    this.spec = spec;
    this.invocation = invocation;
    this.flags = flags;
    sql = entry.sql();
    entries = intact ? List.of(entry) : List.of();
    shapes = entry.shapes();
    batch = null;
    bindings = null;
    repeatable = entry.use() && intact;
    followers = List.of();
  }

  /** A batch that its statement has given up, with that statement's values if it is prepared. */
  public Call(
      StatementSpec spec,
      Invocation invocation,
      Set<Flag> flags,
      Batch batch,
      @Nullable Entry bindings) {
    this.spec = spec;
    this.invocation = invocation;
    this.flags = flags;
    this.batch = batch;
    this.bindings = bindings;
    sql = "";
    entries = batch.entries();
    shapes = List.copyOf(batch.shapes());
    repeatable = batch.repeatable() && (bindings == null || bindings.repeatable());
    followers = List.of();
  }

  private Call(Call call, Invocation invocation, List<Entry> entries, List<List<Entry>> followers) {
    Entry first = entries.get(0);
    this.invocation = invocation;
    this.entries = entries;
    this.followers = followers;
    spec = first.isPrepared() ? call.spec.withSql(first.sql()) : call.spec;
    flags = call.flags;
    batch = call.batch;
    bindings = call.bindings;
    sql = first.sql();
    shapes =
        entries.stream()
            .flatMap(entry -> entry.shapes().stream())
            .distinct()
            .collect(Collectors.toUnmodifiableList());
    repeatable = call.repeatable;
  }

  public Call withFollowers(List<List<Entry>> others) {
    return others.isEmpty() ? this : new Call(this, invocation, entries, others);
  }

  /** This call with other SQL or values. A prepared statement's entries must share their text. */
  public Call withEntries(List<Entry> others) {
    return new Call(this, invocation, others, followers);
  }

  /** This call with something done just before or after the vendor's method. */
  public Call around(UnaryOperator<Invocation> wrapper) {
    return new Call(this, wrapper.apply(invocation), entries, followers);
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
    return batch == null ? 1 : batch.known() ? entries.size() : batch.count();
  }

  /** Whether the call is known to be exactly one SQL statement. */
  public boolean isSingleStatement() {
    return entries.size() == 1 && entries.get(0).statements().size() == 1;
  }

  /** Whether it may have rows to fetch, generated keys aside. */
  public boolean mayReturnRows() {
    boolean rows = false;
    for (Shape shape : shapes) {
      rows |= shape.returnsRows() || !shape.unconfirmed().understood;
    }
    return rows && !isBatch();
  }

  /** The distinct statements, in order. */
  public List<Shape> shapes() {
    return shapes;
  }

  /** The tables that the call locks, in the order that it names them. */
  public List<TableName> locked() {
    return shapes.size() == 1 ? shapes.get(0).locked() : lockedBy(shapes);
  }

  public static List<TableName> lockedBy(Collection<Shape> shapes) {
    Set<TableName> tables = new LinkedHashSet<>();
    shapes.forEach(shape -> tables.addAll(shape.locked()));
    return new ArrayList<>(tables);
  }

  public boolean understood() {
    return shapes.stream().allMatch(Shape::understood);
  }

  /** Whether every value can be sent again. */
  public boolean repeatable() {
    return repeatable && !is(Flag.OPAQUE);
  }

  /** Whether Lockstep let go of the entries for their size. */
  public boolean outgrown() {
    return batch != null && batch.outgrown();
  }

  /** Whether the statement may also hold entries that the application cleared, and need not. */
  boolean followsClearing() {
    return batch != null && batch.followsClearing && repeatable();
  }

  /** Whether each entry is known to be one statement, for which a driver gives one count. */
  boolean givesOneCountAnEntry() {
    boolean single = !is(Flag.OPAQUE) && !entries.isEmpty();
    for (int i = 0; single && i < entries.size(); i++) {
      single = entries.get(i).statements().size() == 1;
    }
    for (Shape shape : shapes) {
      single &= shape.unconfirmed().understood;
    }
    return single;
  }

  /** The entries of later batches whose rows this call locked too. A replay locks them again. */
  public List<List<Entry>> followers() {
    return followers;
  }

  /** Calls the method on a statement that holds the call's values or batch. */
  public Result invoke(Statement statement) throws SQLException {
    return invocation.on(statement, sql);
  }

  /** About how many bytes of heap the call keeps, a prepared statement's text aside. */
  public long size() {
    long size = 160 + spec.size() + (batch == null ? 0 : 320 + batch.size());
    size += bindings == null ? 0 : bindings.size();
    size += batch == null && !entries.isEmpty() ? entries.get(0).size() : 0;
    for (List<Entry> follower : followers) {
      size += follower.stream().mapToLong(Entry::size).sum();
    }
    return size;
  }

  /** Notes that the call has run: from now on, whoever keeps it must reserve its {@link #size}. */
  public void release() {
    if (batch != null) {
      batch.release();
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
