/**
 * One call of the application as immutable data: its SQL, copies of its values, and how to send it.
 */
@NullMarked
package dev.lockstep.internal.statement;

import org.jspecify.annotations.NullMarked;
