package dev.lockstep.internal.order;

import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Tactic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What will be done with one call, and why. */
final class Plan {
  static final String HELD = "the transaction has locked its rows already";
  static final String FIXED =
      "the table's batches come in an order of their own, and had a deadlock when rearranged";

  final Tactic tactic;
  final String reason;
  final @Nullable Arrangement arrangement;

  /** Null if there are none to take, as when an earlier call has taken them. */
  final @Nullable LockAhead locks;

  /** The entries of later batches whose rows are among the locks. */
  final List<List<Entry>> followers;

  /** Must pass before the entries are sent as arranged; null if nothing need. */
  @Nullable SortCheck sortCheck;

  /** What to try in place of sending the entries; null if nothing. */
  @Nullable Fusion fusion;

  /** The same, where the server takes arrays. */
  @Nullable ArrayWrite arrays;

  /** The batches to tell of a deadlock, which may show whether ordering them helps. */
  List<GivenOrder.Sample> samples = List.of();

  Plan(
      Tactic tactic,
      String reason,
      @Nullable Arrangement arrangement,
      @Nullable LockAhead locks,
      List<List<Entry>> followers) {
    this.tactic = tactic;
    this.reason = reason;
    this.arrangement = arrangement;
    this.locks = locks;
    this.followers = followers;
  }

  boolean movesEntries() {
    return arrangement != null && !arrangement.isAsGiven();
  }

  static Plan pass(String reason) {
    return new Plan(Tactic.PASS, reason, null, null, List.of());
  }

  static Plan fuse(Fusion fusion, @Nullable LockAhead first) {
    Plan plan =
        new Plan(
            Tactic.FUSE, "one statement can lock its rows in key order", null, first, List.of());
    plan.fusion = fusion;
    return plan;
  }

  static Plan fuse(ArrayWrite arrays, Arrangement sorted) {
    Plan plan =
        new Plan(
            Tactic.FUSE, "its entries commute, and its values fit arrays", sorted, null, List.of());
    plan.arrays = arrays;
    return plan;
  }

  static Plan sort(Arrangement arrangement) {
    return new Plan(Tactic.SORT, "its entries commute", arrangement, null, List.of());
  }

  static Plan lockAhead(String reason, @Nullable LockAhead locks) {
    return new Plan(Tactic.LOCK_AHEAD, reason, null, locks, List.of());
  }
}
