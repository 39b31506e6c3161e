/** What transactions have locked, and why they deadlocked. */
@NullMarked
package dev.lockstep.internal.contention;

import org.jspecify.annotations.NullMarked;
