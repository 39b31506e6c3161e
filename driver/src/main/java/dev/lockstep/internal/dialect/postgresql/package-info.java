/** All that is particular to PostgreSQL through pgjdbc. */
@NullMarked
package dev.lockstep.internal.dialect.postgresql;

import org.jspecify.annotations.NullMarked;
