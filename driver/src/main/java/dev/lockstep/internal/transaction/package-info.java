/**
 * What every mechanism needs of one connection: settings, dialect, catalog and the state of its
 * transaction.
 */
@NullMarked
package dev.lockstep.internal.transaction;

import org.jspecify.annotations.NullMarked;
