/**
 * Replay: keeps a bounded journal of a transaction, and after a deadlock runs it again if the
 * application would be shown exactly the same.
 */
@NullMarked
package dev.lockstep.internal.replay;

import org.jspecify.annotations.NullMarked;
