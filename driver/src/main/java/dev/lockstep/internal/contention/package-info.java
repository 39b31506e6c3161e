/**
 * What transactions have locked, and why they deadlocked. Each transaction has a {@code
 * LockSequence}, which its {@code DatabaseHistory} keeps. When a call fails, the dialect's {@code
 * DeadlockLog} finds the {@code Cycle} among them and makes a {@code Diagnosis}.
 */
@NullMarked
package dev.lockstep.internal.contention;

import org.jspecify.annotations.NullMarked;
