package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.dialect.LockQueries;

/** The queries that lock rows on DM8, which are the standard ones. */
final class DamengLockQueries implements LockQueries {}
