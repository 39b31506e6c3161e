/**
 * Named locks that transactions take turns on: a queue in the process, then the server's advisory
 * lock.
 */
@NullMarked
package dev.lockstep.turn;

import org.jspecify.annotations.NullMarked;
