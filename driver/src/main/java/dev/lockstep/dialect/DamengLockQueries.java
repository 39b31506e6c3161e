package dev.lockstep.dialect;

/** The queries that lock rows on DM8, which are the standard ones. */
final class DamengLockQueries implements LockQueries {}
