/**
 * Paired measurements of Lockstep against the vendor's driver, hand-sorted code and a bare wrapper.
 */
@NullMarked
package dev.lockstep.it.bench;

import org.jspecify.annotations.NullMarked;
