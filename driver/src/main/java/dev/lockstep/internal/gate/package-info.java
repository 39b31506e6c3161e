/**
 * Decides which turns a transaction takes before its first lock: those of named gates, and those of
 * the rules that deadlocks have taught.
 */
@NullMarked
package dev.lockstep.internal.gate;

import org.jspecify.annotations.NullMarked;
