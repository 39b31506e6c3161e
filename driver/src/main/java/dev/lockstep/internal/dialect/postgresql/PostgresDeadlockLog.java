package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.contention.DeadlockLog;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.query.QueryRunner;

/** The server's account of a deadlock. */
final class PostgresDeadlockLog implements DeadlockLog {
  PostgresDeadlockLog(QueryRunner sql, Dialect dialect) {}
}
