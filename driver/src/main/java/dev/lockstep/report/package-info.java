/** Explains deadlocks and counts what Lockstep does. */
@NullMarked
package dev.lockstep.report;

import org.jspecify.annotations.NullMarked;
