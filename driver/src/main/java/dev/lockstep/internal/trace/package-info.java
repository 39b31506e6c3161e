/**
 * What each transaction reads and locks, and what that shows of its code path: how long it takes,
 * and where it gets its keys. Nothing here sends a query.
 */
@NullMarked
package dev.lockstep.internal.trace;

import org.jspecify.annotations.NullMarked;
