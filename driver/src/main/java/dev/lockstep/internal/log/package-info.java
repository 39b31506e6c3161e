/** Lockstep's log: SLF4J where the application has it, the platform's logger elsewhere. */
@NullMarked
package dev.lockstep.internal.log;

import org.jspecify.annotations.NullMarked;
