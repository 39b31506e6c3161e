/** All that is particular to Dameng DM8. */
@NullMarked
package dev.lockstep.internal.dialect.dameng;

import org.jspecify.annotations.NullMarked;
