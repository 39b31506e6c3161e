/**
 * The demo: a {@link Trial} runs a {@link Workload} from several threads on a table of {@link
 * Counters}, and checks every row afterwards.
 */
@NullMarked
package dev.lockstep.it.demo;

import org.jspecify.annotations.NullMarked;
