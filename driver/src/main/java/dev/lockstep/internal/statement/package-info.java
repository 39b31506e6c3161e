/** One call of the application as data: its SQL, its values, and how to send it again. */
@NullMarked
package dev.lockstep.internal.statement;

import org.jspecify.annotations.NullMarked;
