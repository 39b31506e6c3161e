package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether Lockstep sees a transaction from its start. SQL text, an unwrapped connection or
 * another handle on the same connection may each begin one behind JDBC's back.
 */
final class StartDetector {
  /** How a transaction began. */
  enum Start {
    SEEN,
    /** It may have done anything already. */
    UNSEEN,
    /** It is not the one that JDBC believes in, so every call must pass through. */
    BY_TEXT
  }

  private static final Pattern SETS_NEXT_TRANSACTION =
      Pattern.compile("(?i)^SET TRANSACTION\\b|@@(tx|transaction)_(isolation|read_only)");

  /** The one setting, besides autocommit, by which a transaction begins unasked. */
  private static final Pattern CHAINS_TRANSACTIONS = Pattern.compile("(?i)\\bcompletion_type\\b");

  private final Dialect dialect;
  private final boolean exclusive;
  private boolean lastEndSeen = true;

  /** Whether SQL may have run unseen since the last transaction, so that the server must say. */
  private boolean mayHaveBegun;

  /** Whether someone else runs transactions on the connection, and may add to any later one. */
  private boolean shared;

  private boolean ranControl;
  private int unwrapped;

  /** Whether SQL has set a mode for the next transaction alone, which a rollback would lose. */
  private boolean nextHasMode;

  StartDetector(Dialect dialect, boolean exclusive, boolean autoCommit) {
    this.dialect = dialect;
    this.exclusive = exclusive;
    shared = !exclusive && !autoCommit;
    // A pool may have run its set-up SQL and not committed it.
    mayHaveBegun = !autoCommit;
  }

  Start detect(boolean autoCommit) throws SQLException {
    // A managed connection may be in a global transaction and still say autocommit.
    boolean doubtful = ranControl || (autoCommit && (!exclusive || unwrapped > 0));
    Start start = Start.BY_TEXT;
    if (!doubtful || dialect.isIdle(autoCommit, true)) {
      boolean seen = autoCommit || (lastEndSeen && !shared && (!mayHaveBegun || isIdle(false)));
      start = seen ? Start.SEEN : Start.UNSEEN;
    }
    mayHaveBegun = false;
    return start;
  }

  /** Why a transaction that has just begun cannot be replayed; null if it may be. */
  @Nullable Refusal obstacle(Start start, boolean autoCommit) {
    boolean hasMode = nextHasMode;
    // In autocommit, only a statement that touches a table uses the mode up.
    nextHasMode &= autoCommit;
    if (start != Start.SEEN) {
      return start == Start.BY_TEXT && ranControl ? Refusal.TEXT_CONTROL : Refusal.UNSEEN_START;
    } else if (unwrapped > 0 && !autoCommit) {
      return Refusal.UNWRAPPED;
    }
    return hasMode ? Refusal.SESSION_STATE : null;
  }

  void ended(boolean seen) {
    lastEndSeen = seen;
  }

  /** Notes that autocommit was switched without Lockstep. */
  void modeChangedUnseen() {
    shared = !exclusive;
  }

  void unwrapped(int change, boolean betweenTransactions) {
    unwrapped += change;
    // Anything run through the object since the last commit has begun a transaction unseen.
    mayHaveBegun |= change < 0 && betweenTransactions;
  }

  void ran(Shape shape, boolean autoCommit) {
    Shape.Kind kind = shape.kind();
    nextHasMode &= shape.tables().isEmpty();
    if (kind == Shape.Kind.SESSION) {
      nextHasMode |= autoCommit && SETS_NEXT_TRANSACTION.matcher(shape.text()).find();
      ranControl |= CHAINS_TRANSACTIONS.matcher(shape.text()).find();
    }
    ranControl |=
        kind == Shape.Kind.TRANSACTION_CONTROL
            || kind == Shape.Kind.CALL
            || kind == Shape.Kind.UNKNOWN;
  }

  /** Throws a failure that may have cost work which the transaction already had. */
  boolean isIdle(boolean autoCommit) throws SQLException {
    try {
      return dialect.isIdle(autoCommit, true);
    } catch (SQLException e) {
      if (dialect.classify(e) != Failure.ORDINARY) {
        throw e;
      }
      return false;
    }
  }
}
