/**
 * Replay: keeps a bounded journal of a transaction, and after a deadlock or a serialization failure
 * runs it again if the application would be shown the same. {@code Leeway} has what may differ.
 *
 * <p>{@code Replay.run} adds each call to the {@code Journal} as an {@code Execution}, and {@code
 * ResultRecording} adds whatever the application then reads. One deadlock goes this way:
 *
 * <ol>
 *   <li>The vendor's exception, from any {@code execute}, a fetch or the commit, goes to {@code
 *       Replayer}. That tells its {@code Admission}, which learns from it, and its listener, which
 *       reports it.
 *   <li>{@code Preconditions} and {@code Eligibility} check that nothing rules a replay out. Each
 *       reason is a {@code Refusal}.
 *   <li>{@code ReplayAttempts} rolls back, prepares to <i>pin</i> (give again) the generated keys
 *       that were read, backs off, and waits for the winner.
 *   <li>{@code CallRepeater} runs each execution on a new statement. If all match, open results
 *       move over to those, and the failed call is made again. Another deadlock goes back to step
 *       3.
 *   <li>If anything differed, the replay is rolled back, and the vendor's exception is thrown with
 *       a {@code Refused} attached.
 * </ol>
 */
@NullMarked
package dev.lockstep.internal.replay;

import org.jspecify.annotations.NullMarked;
