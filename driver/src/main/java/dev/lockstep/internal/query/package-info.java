/**
 * Runs Lockstep's own SQL on the application's connection, under the timeout and the cancel of the
 * call that it serves.
 */
@NullMarked
package dev.lockstep.internal.query;

import org.jspecify.annotations.NullMarked;
