/** Counts what Lockstep does, in total and for each table, and shows the counts as MBeans. */
@NullMarked
package dev.lockstep.internal.metrics;

import org.jspecify.annotations.NullMarked;
