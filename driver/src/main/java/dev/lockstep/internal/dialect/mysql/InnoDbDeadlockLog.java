package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.diagnosis.Diagnosis;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.diagnosis.ServerAccount;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.ForeignKey;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Asks the server for InnoDB's latest deadlock, and uses it only if it is the failed call's. */
final class InnoDbDeadlockLog implements DeadlockLog {
  private static final Pattern PROCESS_GRANT =
      Pattern.compile("GRANT [A-Z_ ,]*\\b(PROCESS|ALL PRIVILEGES)\\b[A-Z_ ,]* ON \\*\\.\\* ");

  /** InnoDB dates a deadlock to the second, so one this recent may be taken for the next. */
  private static final long CONFUSABLE = TimeUnit.SECONDS.toNanos(2);

  private final QueryRunner sql;
  private final Dialect dialect;

  /** Once the user is found to lack the PROCESS privilege, it is not looked for again. */
  private boolean unprivileged;

  private @Nullable Long lastDeadlock;
  private String lastQuery = "";

  InnoDbDeadlockLog(QueryRunner sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  @Override
  public long sessionId() {
    VendorObject id =
        driver("com.mysql.cj.jdbc.JdbcConnection").call("getSession").call("getThreadId");
    id = id.isPresent() ? id : driver("org.mariadb.jdbc.Connection").call("getThreadId");
    id =
        id.isPresent()
            ? id
            : driver("org.mariadb.jdbc.MariaDbConnection").call("getServerThreadId");
    return id.isPresent() ? Long.parseLong(id.orElse("")) : NO_SESSION;
  }

  @Override
  public void deadlockOver() {
    lastDeadlock = System.nanoTime();
  }

  @Override
  public Diagnosis diagnose(
      FailedCall failed, LongFunction<List<LockSequence>> sessions, boolean showValues) {
    InnoDbDeadlock deadlock = InnoDbDeadlock.parse(status());
    if (deadlock == null || !isOf(failed, deadlock)) {
      String reason =
          unprivileged
              ? "the user lacks the PROCESS privilege"
              : "InnoDB's status does not show this deadlock";
      Cycle cycle = new Cycle(failed, sessions, ServerAccount.missing(reason), readsLock());
      return new Diagnosis(cycle, new InnoDbInference(failed, cycle).cause(this::foreignKeys));
    }
    lastQuery = deadlock.victim.query;
    Cycle cycle = new Cycle(failed, sessions, deadlock.account(showValues), readsLock());
    return new Diagnosis(cycle, new InnoDbAnalysis(deadlock, cycle).cause());
  }

  /**
   * Empty if it cannot be read. The grants are read first, because a refusal would replace the
   * failed statement's warnings. Neither query opens a table or starts a transaction.
   */
  private String status() {
    try {
      unprivileged =
          unprivileged
              || show("SHOW GRANTS", 1).stream()
                  .noneMatch(grant -> PROCESS_GRANT.matcher(grant).lookingAt());
      return unprivileged ? "" : String.join("\n", show("SHOW ENGINE INNODB STATUS", 3));
    } catch (SQLException refused) {
      return "";
    }
  }

  /** The status keeps an old deadlock when the new one was over metadata or named locks. */
  private boolean isOf(FailedCall failed, InnoDbDeadlock deadlock) {
    return deadlock.victim.session == sessionId()
        && !deadlock.victim.query.equals(lastQuery)
        && deadlock.age <= TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - failed.began) + 1
        && (lastDeadlock == null
            || failed.began - lastDeadlock > CONFUSABLE
            || failed.wanted.stream().anyMatch(deadlock.victim::mentions));
  }

  private boolean readsLock() {
    try {
      return !dialect.readsFreely(true);
    } catch (SQLException unknown) {
      return true;
    }
  }

  /** Those of a table in the session's schema; none if they cannot be read. */
  private List<ForeignKey> foreignKeys(String table) {
    try {
      return new MySqlKeys(sql, dialect.currentSchema(), table).foreign;
    } catch (SQLException unreadable) {
      return List.of();
    }
  }

  private VendorObject driver(String className) {
    return VendorObject.unwrap(sql.connection(), className);
  }

  private List<String> show(String text, int column) throws SQLException {
    return sql.show(text, row -> row.getString(column));
  }
}
