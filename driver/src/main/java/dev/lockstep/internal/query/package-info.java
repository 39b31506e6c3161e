/** Runs Lockstep's queries on the application's connection, within the deadline of its call. */
@NullMarked
package dev.lockstep.internal.query;

import org.jspecify.annotations.NullMarked;
