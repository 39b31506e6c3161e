/**
 * Order: makes a batch, or a run of writes, take its row locks in key order without changing what
 * it does.
 *
 * <p>One batch goes this way:
 *
 * <ol>
 *   <li>{@code Orderer} sends a lone statement at once. For a batch, or statements joined by
 *       semicolons, it asks {@code Planner} for a {@code Plan}.
 *   <li>{@code Rules} judges the statement against the table's facts, and {@code DriverRules}
 *       against the driver's settings.
 *   <li>{@code Fuser} makes a {@code Fusion} for InnoDB, which has a {@code FuseCheck}. {@code
 *       Sorter} adds a {@code SortCheck} if an entry would move; on PostgreSQL an {@code
 *       ArrayWrite} carries that check with it. {@code LockAhead} takes what is left, and the
 *       {@code PendingBatches} of a MyBatis flush.
 *   <li>{@code BatchSender} carries the plan out, in autocommit within a {@code ShortTransaction}.
 *       A fused batch that falls short is undone and planned again. A sorted one that fails is
 *       undone, and after an ordinary error sent as given. The counts go back in the application's
 *       order.
 * </ol>
 *
 * <p>The vendor's statement is given each value as the application sets it, so passing a call
 * through is just calling it. Order clears that statement's batch if it sends something else.
 */
@NullMarked
package dev.lockstep.internal.order;

import org.jspecify.annotations.NullMarked;
