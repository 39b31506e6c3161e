package dev.lockstep.internal.order;

import dev.lockstep.internal.sql.Operand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What may be done with one statement's entries, as far as its text and its table decide. */
final class Verdict {
  /** Where the statement gives the primary key; empty if it is not a keyed write. */
  final List<Operand> key;

  /** Why entries must keep their order; null if they commute. */
  final @Nullable String unsortable;

  /** Why its rows must not be locked ahead; null if they may. */
  final @Nullable String unlockable;

  /** Whether a lock must repeat the whole WHERE, so as to lock no row that the write would not. */
  final boolean locksByWhere;

  final boolean collapsible;

  /** Whether one statement that takes the rows in the given order can stand for many entries. */
  final boolean fusable;

  Verdict(
      List<Operand> key,
      @Nullable String unsortable,
      @Nullable String unlockable,
      boolean locksByWhere,
      boolean collapsible,
      boolean fusable) {
    this.key = key;
    this.unsortable = unsortable;
    this.unlockable = unlockable;
    this.locksByWhere = locksByWhere;
    this.collapsible = collapsible;
    this.fusable = fusable;
  }

  static Verdict notKeyed(String reason) {
    return new Verdict(List.of(), reason, reason, false, false, false);
  }
}
