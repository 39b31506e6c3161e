/**
 * The two ways in: {@link LockstepDriver} for a {@code jdbc:lockstep:} URL, and {@link
 * LockstepDataSource} for a URL that must stay as it is. Each gets a connection from the vendor,
 * reads the settings, and hands both to the wrappers. Tests use {@link DeadlockRisks}. The packages
 * beneath this one are internal.
 */
@NullMarked
package dev.lockstep;

import org.jspecify.annotations.NullMarked;
