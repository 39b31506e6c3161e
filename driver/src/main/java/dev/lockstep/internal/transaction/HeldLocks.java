package dev.lockstep.internal.transaction;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.ShapeNote;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/** What the transaction is known to have locked. Any rollback, to a savepoint too, empties it. */
public final class HeldLocks {
  private static final Pattern EXCLUSIVE = Pattern.compile("(?i)\\bFOR (NO KEY )?UPDATE\\b");

  /** Past this many bytes of locking reads, the rows of later ones are ordered as any others. */
  private static final long MAX_BYTES = 256 << 10;

  /** Past this many, any table may have locked rows. */
  private static final int MAX_TABLES = 64;

  /** Past this many, parent rows are just locked again. */
  private static final int MAX_PARENTS = 10_000;

  private static final ShapeNote<Boolean> LOCKS_ITS_ROWS = new ShapeNote<>();

  private final List<BoundStatement> reads = new ArrayList<>();
  private final Set<String> lockedTables = new HashSet<>();
  private final Set<String> writtenTables = new HashSet<>();
  private final Set<String> allTables = new HashSet<>();
  private final Set<String> parents = new HashSet<>();

  /** For each batch whose rows were locked ahead, the last entry that it had then. */
  private final Set<Entry> lockedUpTo = new HashSet<>();

  private boolean missedRows;
  private long bytes;
  private int savepoints;

  HeldLocks() {}

  /** The reads that have locked, for writing, every row that their WHERE names. */
  public List<BoundStatement> lockingReads() {
    reads.removeIf(read -> !read.shape().understood());
    return reads;
  }

  /**
   * Whether some rows may be locked but not yet written: by a read, or by a foreign key's check.
   */
  public boolean mayHoldRowsOf(TableName table, TableFacts facts) {
    String name = table.simpleName();
    if (lockedTables.contains(name) || lockedTables.size() == MAX_TABLES) {
      return true;
    }
    return StreamSupport.stream(facts.columns().spliterator(), false)
            .anyMatch(column -> column.is(Column.Mark.REFERENCED))
        && writtenTables.stream()
            .anyMatch(written -> !written.equals(name) || facts.is(TableFacts.Mark.SELF_REFERENCE));
  }

  public void lockedAhead(TableName table, boolean foundEveryRow) {
    add(lockedTables, table.simpleName(), MAX_TABLES);
    missedRows |= !foundEveryRow;
  }

  /** Whether every row that was to be locked ahead was there, so that upserts need no sorting. */
  public boolean foundEveryRow() {
    return !missedRows;
  }

  public void lockedAhead(List<Entry> batch) {
    lockedUpTo.add(batch.get(batch.size() - 1));
  }

  /** The entries at the end of a batch whose rows have not been locked ahead. */
  public List<Entry> notLockedAhead(List<Entry> batch) {
    int from = lockedUpTo.isEmpty() ? 0 : batch.size();
    while (from > 0 && !lockedUpTo.contains(batch.get(from - 1))) {
      from--;
    }
    return batch.subList(from, batch.size());
  }

  /** Whether its statements have locked no table but this one. */
  public boolean areAllOf(TableName table) {
    return allTables.size() == (allTables.contains(table.simpleName()) ? 1 : 0);
  }

  public boolean holdsParent(String name) {
    return parents.contains(name);
  }

  public boolean hasParents() {
    return !parents.isEmpty();
  }

  public void lockedParent(String name) {
    add(parents, name, MAX_PARENTS);
  }

  /** Counts one more savepoint to lock or write under; false if that would pass the budget. */
  public boolean takeSavepoint(int budget) {
    boolean within = savepoints < budget;
    savepoints += within ? 1 : 0;
    return within;
  }

  /** Notes a call that has succeeded. */
  void ran(Call call) {
    if (!lockedUpTo.isEmpty()) {
      call.entries().forEach(lockedUpTo::remove);
    }
    for (Shape shape : call.shapes()) {
      addAll(allTables, shape.locked());
      if (shape.kind() == Shape.Kind.SELECT) {
        addAll(lockedTables, shape.locked());
      } else if (shape.kind() != Shape.Kind.DELETE) {
        addAll(writtenTables, shape.written());
      }
    }
    if (call.isSingleStatement() && locksItsRows(call.shapes().get(0))) {
      bytes += call.entries().get(0).size() + call.entries().get(0).textSize();
      if (bytes <= MAX_BYTES) {
        reads.add(call.entries().get(0).statement(0));
      }
    }
  }

  void clear() {
    reads.clear();
    lockedTables.clear();
    writtenTables.clear();
    allTables.clear();
    parents.clear();
    lockedUpTo.clear();
    missedRows = false;
    bytes = 0;
    savepoints = 0;
  }

  private static boolean locksItsRows(Shape shape) {
    Boolean known = LOCKS_ITS_ROWS.get(shape);
    return known != null ? known : LOCKS_ITS_ROWS.add(shape, isExclusiveRead(shape));
  }

  private static boolean isExclusiveRead(Shape shape) {
    Target target = shape.unconfirmed().target;
    return shape.kind() == Shape.Kind.SELECT
        && target != null
        && target.where() != null
        && !target.limited()
        && !shape.neverWaits()
        && shape.mayLock()
        && EXCLUSIVE.matcher(shape.text()).find();
  }

  private static void addAll(Set<String> names, List<TableName> tables) {
    for (int i = 0; i < tables.size(); i++) {
      add(names, tables.get(i).simpleName(), MAX_TABLES);
    }
  }

  private static void add(Set<String> names, String name, int most) {
    if (names.size() < most) {
      names.add(name);
    }
  }
}
