/**
 * The demo, and its parts for tests and benchmarks to reuse: a {@link Trial} runs a {@link
 * Workload} from several threads on a table of {@link Counters}, and checks every row afterwards.
 */
@NullMarked
package dev.lockstep.it.demo;

import org.jspecify.annotations.NullMarked;
