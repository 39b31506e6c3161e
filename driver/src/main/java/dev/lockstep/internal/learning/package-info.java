/**
 * Which transactions should take turns, and whether that pays. The learner and the governor are
 * pure: they read no clock and ask no server. The package {@code gate} acts on what they decide.
 */
@NullMarked
package dev.lockstep.internal.learning;

import org.jspecify.annotations.NullMarked;
