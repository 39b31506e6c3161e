/**
 * The per-table recipes that take locks before a statement runs unchanged: parent, lock-loaded and
 * resolve-keys.
 */
@NullMarked
package dev.lockstep.internal.recipe;

import org.jspecify.annotations.NullMarked;
