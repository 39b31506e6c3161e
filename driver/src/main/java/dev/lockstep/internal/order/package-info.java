/**
 * Order: makes a batch, or a run of writes, take its row locks in key order without changing what
 * it does.
 */
@NullMarked
package dev.lockstep.internal.order;

import org.jspecify.annotations.NullMarked;
