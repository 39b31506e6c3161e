/**
 * Finds code that could deadlock, from transactions that need never have met. {@link RiskRecorder}
 * notes a connection's statements while a {@link Watch} is open. The rest sends no query: {@link
 * Locks} works out what a transaction locked, and one class for each kind of {@link Risk} reads
 * that. Where the statements leave it open whether there is a risk, none is reported.
 */
@NullMarked
package dev.lockstep.internal.risk;

import org.jspecify.annotations.NullMarked;
