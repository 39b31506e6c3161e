/** Takes locks: rows in a table's key order, and named locks that transactions take turns on. */
@NullMarked
package dev.lockstep.internal.locking;

import org.jspecify.annotations.NullMarked;
