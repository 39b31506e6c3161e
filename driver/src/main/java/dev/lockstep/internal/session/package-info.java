/** One connection's way through the mechanisms, and the boundaries of its transactions. */
@NullMarked
package dev.lockstep.internal.session;

import org.jspecify.annotations.NullMarked;
