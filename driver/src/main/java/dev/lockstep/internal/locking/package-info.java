/**
 * A table's one key order, whatever the statement, the setter or the Java type, and the queries
 * that lock rows in it.
 */
@NullMarked
package dev.lockstep.internal.locking;

import org.jspecify.annotations.NullMarked;
