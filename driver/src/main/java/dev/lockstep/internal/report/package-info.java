/**
 * Explains deadlocks, warns of likely ones, and counts what Lockstep does. A {@code Reporter} keeps
 * each transaction's {@code LockSequence}. At a new pattern of deadlock an {@code Inquiry} sets the
 * trails beside the server's {@code Account}, and finds a {@code Cause} and a {@code Remedy}. The
 * figures go to the {@code Metrics}, and from there to MBeans and meters.
 */
@NullMarked
package dev.lockstep.internal.report;

import org.jspecify.annotations.NullMarked;
