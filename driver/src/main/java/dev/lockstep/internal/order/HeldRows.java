package dev.lockstep.internal.order;

import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Context;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** What the transaction's statements say of the rows that it has locked already. */
final class HeldRows {
  private static final Pattern EXCLUSIVE = Pattern.compile("(?i)\\bFOR (NO KEY )?UPDATE\\b");

  /** Past this many bytes of locking reads, the rows of later ones are ordered as any others. */
  private static final long MAX_BYTES = 256 << 10;

  /** Past this many, any table may have locked rows. */
  private static final int MAX_TABLES = 64;

  private final Context context;
  private final List<BoundStatement> reads = new ArrayList<>();
  private final Set<String> lockedTables = new HashSet<>();
  private final Set<String> writtenTables = new HashSet<>();
  private long bytes;
  private long generation = -1;

  HeldRows(Context context) {
    this.context = context;
  }

  /** Notes a call that has succeeded. */
  void ran(Call call) {
    forgetReleased();
    if (context.transaction().autoCommit()) {
      return;
    }
    for (Shape shape : call.shapes()) {
      if (shape.kind() == Shape.Kind.SELECT) {
        shape.locked().forEach(table -> add(lockedTables, table));
      } else if (shape.kind() != Shape.Kind.DELETE) {
        shape.written().forEach(table -> add(writtenTables, table));
      }
    }
    if (call.isSingleStatement() && locksItsKeys(call.shapes().get(0))) {
      bytes += call.entries().get(0).size() + call.entries().get(0).textSize();
      if (bytes <= MAX_BYTES) {
        reads.addAll(BoundStatement.of(call.entries()));
      }
    }
  }

  void lockedAhead(TableName table) {
    forgetReleased();
    add(lockedTables, table);
  }

  /** The {@linkplain KeyOrder#hash hashes} of the keys that locking reads of the table named. */
  Set<Long> keys(TableName table, TableFacts facts) {
    forgetReleased();
    if (reads.isEmpty()) {
      return Set.of();
    }
    List<String> names = KeyOperands.names(facts.key());
    Set<Long> keys = new HashSet<>();
    for (BoundStatement read : reads) {
      Condition where = Objects.requireNonNull(read.target().where());
      if (!read.target().table().equals(table) || !names.containsAll(where.columns())) {
        continue;
      }
      for (Map<String, Operand> choice : where.choices(Set.copyOf(names))) {
        List<Operand> key = Objects.requireNonNull(KeyOperands.pick(names, choice::get));
        keys.add(KeyOrder.hash(Key.of(read, key), facts.key()));
      }
    }
    return keys;
  }

  /**
   * Whether some rows may be locked but not yet written: by a read, or by a foreign key's check.
   */
  boolean mayHoldRowsOf(TableName table, TableFacts facts) {
    forgetReleased();
    if (lockedTables.contains(table.simpleName()) || lockedTables.size() == MAX_TABLES) {
      return true;
    }
    for (Column column : facts.columns()) {
      if (column.is(Column.Mark.REFERENCED)) {
        return writtenTables.stream().anyMatch(name -> !name.equals(table.simpleName()));
      }
    }
    return false;
  }

  private static boolean locksItsKeys(Shape shape) {
    Target target = shape.target();
    return shape.kind() == Shape.Kind.SELECT
        && target != null
        && target.where() != null
        && !target.limited()
        && !shape.neverWaits()
        && shape.mayLock()
        && EXCLUSIVE.matcher(shape.text()).find();
  }

  private static void add(Set<String> tables, TableName table) {
    if (tables.size() < MAX_TABLES) {
      tables.add(table.simpleName());
    }
  }

  private void forgetReleased() {
    if (generation != context.transaction().generation()) {
      generation = context.transaction().generation();
      reads.clear();
      lockedTables.clear();
      writtenTables.clear();
      bytes = 0;
    }
  }
}
