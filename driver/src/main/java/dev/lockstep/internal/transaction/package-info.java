/**
 * The state of a connection's transaction: its bounds, its snapshot, its savepoints and its locks.
 */
@NullMarked
package dev.lockstep.internal.transaction;

import org.jspecify.annotations.NullMarked;
