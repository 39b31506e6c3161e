/** All that is particular to H2 2, embedded or over TCP. */
@NullMarked
package dev.lockstep.internal.dialect.h2;

import org.jspecify.annotations.NullMarked;
