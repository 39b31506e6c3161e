/**
 * The Gate: decides which named locks a transaction takes before its first lock, by setting or in a
 * deadlock storm.
 */
@NullMarked
package dev.lockstep.internal.gate;

import org.jspecify.annotations.NullMarked;
