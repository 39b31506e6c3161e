/** One connection's way through the mechanisms. */
@NullMarked
package dev.lockstep.internal.session;

import org.jspecify.annotations.NullMarked;
