/** The statements by which transactions lock, and the likely cause of a deadlock between them. */
@NullMarked
package dev.lockstep.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
