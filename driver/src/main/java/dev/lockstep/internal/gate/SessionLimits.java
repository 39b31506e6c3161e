package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a learned wait must know of the session. It is asked once, until the session changes. */
final class SessionLimits {
  private final Transaction transaction;
  private long version = -1;
  private @Nullable String schema;
  private @Nullable Long longestWait;

  SessionLimits(Transaction transaction) {
    this.transaction = transaction;
  }

  /** The settings of a table as this session finds it. */
  TableSettings settings(TableName table, Settings settings) throws SQLException {
    TableSettings found =
        settings.hasSchemaOverrides(table.simpleName())
            ? ask(() -> transaction.catalog().settings(table))
            : null;
    return found != null ? found : settings.table(table.schemaName(), table.simpleName());
  }

  /** A table's name as in {@link Rule#tables}. With no spelling, it is in the session's schema. */
  String fullName(@Nullable TableName spelled, String table) throws SQLException {
    String given = spelled == null ? null : spelled.schemaName();
    forgetIfChanged();
    if (given == null && schema == null) {
      schema = Objects.requireNonNullElse(ask(transaction.dialect()::currentSchema), "");
    }
    return String.valueOf(given == null ? schema : given).toLowerCase(Locale.ROOT) + "." + table;
  }

  /** The same where the server has no transaction open, and must be left with none. */
  String fullNameWhileIdle(@Nullable TableName spelled, String table) {
    forgetIfChanged();
    try {
      if ((spelled == null || spelled.schemaName() == null) && schema == null) {
        boolean opens =
            transaction.dialect().has(Trait.FAILURE_ABORTS)
                && transaction.dialect().isIdle(false, false);
        schema =
            Cleanup.after(
                transaction.dialect()::currentSchema,
                opens ? transaction.dialect()::rollBack : () -> {});
      }
      return fullName(spelled, table);
    } catch (SQLException closed) {
      return "." + table;
    }
  }

  /** In nanoseconds: half of the shortest of the session's lock, idle and network timeouts. */
  long longestWait() throws SQLException {
    forgetIfChanged();
    if (longestWait == null) {
      Long millis = ask(() -> transaction.dialect().lockQueries().waitLimit(transaction.sql()));
      longestWait = half(millis == null ? 0 : millis);
    }
    return Math.min(longestWait, half(transaction.sql().networkTimeout()));
  }

  boolean findsDeadlocksLate() {
    return transaction.dialect().has(Trait.FINDS_DEADLOCKS_LATE);
  }

  private static long half(long millis) {
    return millis <= 0 ? Long.MAX_VALUE / 4 : TimeUnit.MILLISECONDS.toNanos(millis) / 2;
  }

  private void forgetIfChanged() {
    if (version != transaction.sessionVersion()) {
      version = transaction.sessionVersion();
      schema = null;
      longestWait = null;
    }
  }

  /** Leaves no transaction open, and no snapshot, where the application had none. */
  private <T> @Nullable T ask(Lookup<T> question) throws SQLException {
    T answer = transaction.quietly(question);
    if (transaction.untouched()
        && !transaction.autoCommit()
        && transaction.dialect().has(Trait.FAILURE_ABORTS)) {
      transaction.rollBack();
    }
    return answer;
  }
}
