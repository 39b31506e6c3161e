package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.Assignment.Source;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Shape.Kind;
import dev.lockstep.internal.sql.Target;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rules for when writes commute, collapse, fuse, or may be locked ahead. A pure function of a
 * statement's shape, its table's facts and the database's traits.
 */
final class Rules {
  /** The one reason not to lock ahead that does not hold if the rows are there. */
  static final String GAPS = "locking ahead of an upsert would take gap locks";

  private final Shape shape;
  private final Target target;
  private final TableFacts facts;
  private final Predicate<Trait> traits;
  private final List<String> keyNames;

  private Rules(Shape shape, Target target, TableFacts facts, Predicate<Trait> traits) {
    this.shape = shape;
    this.target = target;
    this.facts = facts;
    this.traits = traits;
    keyNames = KeyOperands.names(facts.key());
  }

  /** Why the statement cannot be a keyed write, whatever its table; null if it may be one. */
  static @Nullable String neverKeyed(Shape shape) {
    Kind kind = shape.kind();
    if (kind == Kind.INSERT) {
      return "it is a plain INSERT";
    } else if (kind != Kind.UPDATE && kind != Kind.DELETE && kind != Kind.UPSERT) {
      return "it is not an UPDATE, a DELETE or an upsert";
    } else if (!shape.understood()) {
      return "the SQL is not understood";
    }
    return shape.target() == null ? "it does not write to one table by key" : null;
  }

  static Verdict judge(Shape shape, Target target, TableFacts facts, Predicate<Trait> traits) {
    if (facts.is(Mark.NOT_TRANSACTIONAL)) {
      return Verdict.notKeyed("the table is temporary or not transactional");
    } else if (facts.key().isEmpty()) {
      return Verdict.notKeyed("the table has no primary key that Lockstep can use");
    }
    Rules rules = new Rules(shape, target, facts, traits);
    return shape.kind() == Kind.UPSERT ? rules.upsert() : rules.updateOrDelete();
  }

  private Verdict updateOrDelete() {
    Condition where = target.where();
    List<Operand> key = KeyOperands.fixedBy(where, keyNames);
    if (where == null || key == null) {
      return Verdict.notKeyed("its WHERE does not fix the whole primary key");
    }
    boolean delete = shape.kind() == Kind.DELETE;
    String unsortable = orderMatters();
    if (unsortable == null) {
      unsortable = delete ? deleteReachesOtherRows() : assignsSharedColumn();
    }
    boolean onlyKey = where.onlyEqualities() && where.equalities().size() == key.size();
    // On InnoDB a subquery would start the snapshot; there the write locks its row in any case.
    boolean gaps = traits.test(Trait.GAP_LOCKS);
    boolean canRepeatWhere = where.purity() == Purity.PURE && !(gaps && where.hasSubquery());
    String unlockable = cannotLock();
    if (unlockable == null && !onlyKey && !canRepeatWhere && !gaps) {
      unlockable = "its WHERE calls a function that must not run twice";
    }
    return new Verdict(
        key,
        unsortable,
        unlockable,
        !onlyKey && canRepeatWhere,
        unsortable == null && collapsible(where),
        fusable(where, onlyKey));
  }

  private Verdict upsert() {
    if (target.insertRows().size() != 1) {
      return Verdict.notKeyed("it upserts several rows at once");
    }
    Map<String, Assignment> row = KeyOperands.insertedRow(target, 0, facts);
    List<Operand> key = KeyOperands.assignedBy(row, keyNames);
    List<String> conflict = target.conflictColumns();
    if (key == null || !(conflict.isEmpty() || Set.copyOf(conflict).equals(Set.copyOf(keyNames)))) {
      return Verdict.notKeyed("it does not upsert by the primary key");
    }
    String unsortable = orderMatters();
    if (unsortable == null) {
      unsortable = upsertReachesOtherRows(row);
    }
    String unlockable = cannotLock();
    if (target.assignments().isEmpty()
        || target.limited()
        || (conflict.isEmpty() && facts.is(Mark.SECOND_UNIQUE))) {
      unlockable = "it may not lock the row with its primary key";
    } else if (unlockable == null && traits.test(Trait.GAP_LOCKS)) {
      unlockable = GAPS;
    }
    return new Verdict(key, unsortable, unlockable, false, false, false);
  }

  private @Nullable String orderMatters() {
    if (shape.readsOtherRows()) {
      return "it has a subquery";
    } else if (shape.purity() != Purity.PURE) {
      return "it has a variable, or a function whose result may depend on the order";
    } else if (shape.returnsRows()) {
      return "it returns rows";
    } else if (facts.is(Mark.TRIGGERS)) {
      return "the table has triggers or rules, or the user cannot see whether it has";
    } else if (facts.is(Mark.RUNS_CODE) && shape.kind() != Kind.DELETE) {
      return "a check, a generated column or an index of the table may read other rows";
    } else if (facts.is(Mark.UNVERIFIED)) {
      return "the server cannot say, in this transaction, whether the table has new triggers or indexes";
    } else if (facts.is(Mark.VIEW)) {
      return "the table is a view or has child tables";
    } else if (facts.is(Mark.ROW_SECURITY)) {
      return "the table has row-level security";
    }
    for (Column column : facts.columns()) {
      if (column.is(Column.Mark.ON_UPDATE)
          && (isShared(column) || column.is(Column.Mark.DRAWS_VALUE))) {
        return "the server updates column " + column.name() + " by itself";
      }
    }
    return null;
  }

  private @Nullable String deleteReachesOtherRows() {
    return facts.is(Mark.SELF_REFERENCE) || facts.is(Mark.CASCADES)
        ? "foreign keys may lead from a deleted row to others" + grantHint()
        : null;
  }

  private @Nullable String assignsSharedColumn() {
    for (Map.Entry<String, Assignment> assignment : target.assignments().entrySet()) {
      Column column = facts.column(assignment.getKey());
      if (column == null) {
        return "it assigns a column that the catalog does not list";
      } else if (isShared(column) && !keepsKey(assignment)) {
        return "it assigns "
            + column.name()
            + (column.is(Column.Mark.UNIQUE)
                ? ", which is unique"
                : ", to which foreign keys may refer" + grantHint());
      } else if (column.is(Column.Mark.DRAWS_ON_ZERO) && !keepsKey(assignment)) {
        return "it may draw a generated value for " + column.name();
      }
    }
    return null;
  }

  private String grantHint() {
    return traits.test(Trait.HIDES_FOREIGN_KEYS) ? " (only a global grant shows them all)" : "";
  }

  private @Nullable String upsertReachesOtherRows(Map<String, Assignment> row) {
    if (facts.is(Mark.SECOND_UNIQUE)) {
      return "it can hit a second unique index";
    } else if (facts.is(Mark.SELF_REFERENCE) || (target.replaces() && facts.is(Mark.CASCADES))) {
      return "foreign keys may lead from one of its rows to others" + grantHint();
    }
    for (Column column : facts.columns()) {
      Assignment value = row.get(column.name());
      boolean left = value == null || value.source() == Source.DEFAULT;
      boolean mayBeZero = column.is(Column.Mark.DRAWS_ON_ZERO) && !keyNames.contains(column.name());
      if (mayBeZero || (left && column.is(Column.Mark.DRAWS_VALUE))) {
        return "it draws a generated value for " + column.name();
      }
    }
    return assignsSharedColumn();
  }

  /** Sinks write {@code id = VALUES(id)}, which gives the row the key that it has. */
  private boolean keepsKey(Map.Entry<String, Assignment> assignment) {
    return assignment.getValue().source() == Source.INSERTED_VALUE
        && keyNames.contains(assignment.getKey());
  }

  private static boolean isShared(Column column) {
    return column.is(Column.Mark.UNIQUE) || column.is(Column.Mark.REFERENCED);
  }

  private @Nullable String cannotLock() {
    if (facts.is(Mark.ROW_SECURITY)) {
      return "the table has row-level security";
    }
    return facts.is(Mark.CANNOT_LOCK) ? "the user may not lock the table's rows" : null;
  }

  /**
   * Triggers, unique indexes and cascades are no obstacle, since they see the order that was given.
   */
  private boolean fusable(Condition where, boolean onlyKey) {
    if (shape.readsOtherRows()
        || shape.purity() != Purity.PURE
        || shape.returnsRows()
        || facts.is(Mark.HISTORY)
        || facts.is(Mark.UNORDERED_RANGES)) {
      return false;
    }
    for (String column : target.assignments().keySet()) {
      if (facts.column(column) == null || keyNames.contains(column)) {
        return false;
      }
    }
    return onlyKey || !cascadeMayChange(where.columns());
  }

  /**
   * A fused statement tests its WHERE on every row before it writes the first. So no write may
   * change what a later row is tested for. A trigger can reach its own table only through a
   * cascade.
   */
  private boolean cascadeMayChange(Set<String> tested) {
    boolean follows = false;
    boolean testsGenerated = false;
    for (Column column : facts.columns()) {
      if (column.is(Column.Mark.FOLLOWS_PARENT) && tested.contains(column.name())) {
        return true;
      }
      follows |= column.is(Column.Mark.FOLLOWS_PARENT);
      testsGenerated |= column.is(Column.Mark.GENERATED) && tested.contains(column.name());
    }
    return follows && testsGenerated;
  }

  private boolean collapsible(Condition where) {
    if (target.limited()
        || target.ignoresErrors()
        || facts.is(Mark.HISTORY)
        || traits.test(Trait.COUNTS_CHANGED_ROWS)) {
      return false;
    }
    if (shape.kind() == Kind.DELETE) {
      return true;
    }
    Set<String> tested = where.columns();
    for (Column column : facts.columns()) {
      if (column.is(Column.Mark.ON_UPDATE)
          || (column.is(Column.Mark.GENERATED) && tested.contains(column.name()))) {
        return false;
      }
    }
    // The whole row and the system columns of PostgreSQL change with every update.
    if (tested.contains("*")) {
      return false;
    }
    for (Map.Entry<String, Assignment> assignment : target.assignments().entrySet()) {
      Source source = assignment.getValue().source();
      if ((source != Source.OPERAND && source != Source.CONSTANT)
          || tested.contains(assignment.getKey())) {
        return false;
      }
    }
    return true;
  }
}
