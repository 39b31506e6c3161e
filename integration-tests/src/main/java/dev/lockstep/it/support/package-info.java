/**
 * The harness shared by tests, benchmarks and the soak. {@link DatabaseTest} runs a test on every
 * {@link Target} that can be had and hands it a fresh {@link Database}. {@link Background}, {@link
 * Sql}, {@link Deadlocks} and {@link LogCapture} do the chores of a concurrent test.
 */
@NullMarked
package dev.lockstep.it.support;

import org.jspecify.annotations.NullMarked;
