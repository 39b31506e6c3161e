package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.contention.DeadlockLog;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.query.QueryRunner;

/** The server's account of a deadlock. */
final class InnoDbDeadlockLog implements DeadlockLog {
  InnoDbDeadlockLog(QueryRunner sql, Dialect dialect) {}
}
