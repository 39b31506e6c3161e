/**
 * Explains deadlocks, warns of likely ones, and counts what Lockstep does. A {@code Watcher} keeps
 * each transaction's {@code Trail}. At a new pattern of deadlock an {@code Inquiry} sets the trails
 * beside the server's {@code Account}, and finds a {@code Cause} and a {@code Remedy}. The figures
 * go to the {@code Ledger}, and from there to MBeans and meters.
 */
@NullMarked
package dev.lockstep.report;

import org.jspecify.annotations.NullMarked;
