/** Safe copies of the values that an application binds, and how to bind each again. */
@NullMarked
package dev.lockstep.value;

import org.jspecify.annotations.NullMarked;
