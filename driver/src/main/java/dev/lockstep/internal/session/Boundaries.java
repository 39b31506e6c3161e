package dev.lockstep.internal.session;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.gate.Gate;
import dev.lockstep.internal.order.PendingBatches;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Knows where one connection's transactions begin and end, and how far JDBC's word on that can be
 * trusted: SQL text and other handles on the same connection may begin or end one behind its back.
 */
final class Boundaries {
  private static final Pattern ENDS_TRANSACTION =
      Pattern.compile("(?i)(COMMIT|ROLLBACK|END|ABORT)( WORK| TRANSACTION)?");

  private static final Pattern SETS_NEXT_TRANSACTION =
      Pattern.compile("(?i)^SET TRANSACTION\\b|@@(tx|transaction)_(isolation|read_only)");

  /** The one setting, besides autocommit, by which a transaction begins behind JDBC's back. */
  private static final Pattern CHAINS_TRANSACTIONS = Pattern.compile("(?i)\\bcompletion_type\\b");

  private final Context context;
  private final Replay replay;
  private final Gate gate;
  private final PendingBatches pending;
  private final boolean exclusive;
  private boolean open;
  private boolean autoCommit;
  private boolean nextStartSeen;

  /** Whether SQL may have run unseen since the last transaction, so that the server must say. */
  private boolean mayHaveBegun;

  /** Whether someone else runs transactions on the connection, and may add to any later one. */
  private boolean shared;

  private boolean textControlled;
  private boolean ranControl;
  private boolean sessionChanged;
  private int unwrapped;
  private volatile int schemaVersion;

  /** Whether the next transaction has a mode of its own, which a rollback would take away. */
  private boolean nextHasOwnMode;

  Boundaries(Context context, Replay replay, Gate gate, PendingBatches pending, boolean exclusive)
      throws SQLException {
    this.context = context;
    this.replay = replay;
    this.gate = gate;
    this.pending = pending;
    this.exclusive = exclusive;
    autoCommit = context.sql().connection().getAutoCommit();
    shared = !exclusive && !autoCommit;
    nextStartSeen = true;
    // A pool may have run its set-up SQL and not committed it.
    mayHaveBegun = !autoCommit;
  }

  /** Whether the transaction is not the one that JDBC believes in, so that everything must pass. */
  boolean textControlled() {
    return textControlled;
  }

  /** Makes sure that the present transaction is being tracked. */
  void begin() throws SQLException {
    boolean now = context.sql().connection().getAutoCommit();
    if (now != autoCommit) {
      end(false);
      autoCommit = now;
      shared = !exclusive;
    }
    if (open) {
      return;
    }
    // A managed connection may be in a global transaction and still say autocommit.
    boolean doubtful = ranControl || (now && (!exclusive || unwrapped > 0));
    textControlled = doubtful && !context.dialect().isIdle(now, true);
    boolean seen =
        !textControlled && (now || (nextStartSeen && !shared && (!mayHaveBegun || isIdle())));
    mayHaveBegun = false;
    context.transaction().begin(now, seen);
    replay.begin();
    open = true;
    if (!seen) {
      replay.refuse(textControlled && ranControl ? Refusal.TEXT_CONTROL : Refusal.UNSEEN_START);
    } else if (unwrapped > 0 && !now) {
      unseenWork(Refusal.UNWRAPPED);
    } else if (nextHasOwnMode) {
      unseenWork(Refusal.SESSION_STATE);
    }
    // In autocommit, only a statement that touches a table uses the mode up.
    nextHasOwnMode &= now;
  }

  /** Ends the transaction; {@code seen} is false if another may already be under way. */
  void end(boolean seen) {
    nextStartSeen = seen;
    pending.clear();
    if (!open) {
      // An earlier attempt to end the transaction may have been unable to let go of a turn.
      gate.leave();
      return;
    }
    open = false;
    replay.end();
    gate.leave();
    context.catalog().settle(true);
    if (sessionChanged) {
      sessionChanged = false;
      context.dialect().sessionChanged();
    }
    context.listener().ended();
  }

  /** Notes the application's own change of mode, which commits. */
  void autoCommitSet(boolean before, boolean after) {
    if (before != after) {
      end(true);
      autoCommit = after;
    }
  }

  /** Notes work in the transaction that did not pass through Lockstep. */
  void unseenWork(Refusal reason) {
    replay.refuse(reason);
    context.transaction().touch();
  }

  /** Counts the vendor's objects that the application holds, and could run anything through. */
  void unwrapped(int change) {
    unwrapped += change;
    // Anything run through the object since the last commit has begun a transaction unseen.
    mayHaveBegun |= change < 0 && !open && !autoCommit;
  }

  /** Changes when statements that were made earlier may be in another schema than new ones. */
  int schemaVersion() {
    return schemaVersion;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the call lock writes it.
  void schemaChanged() {
    if (context.has(Trait.STATEMENTS_KEEP_SCHEMA)) {
      schemaVersion++;
    }
  }

  void sessionChanged() {
    sessionChanged = true;
    context.dialect().sessionChanged();
    context.catalog().sessionChanged();
  }

  void before(Call call) {
    for (Shape shape : call.shapes()) {
      textControlled |= shape.kind() == Shape.Kind.TRANSACTION_CONTROL;
    }
  }

  /** Notes what a call may have changed, whether it failed or not. */
  void after(Call call, boolean succeeded) {
    for (Shape shape : call.shapes()) {
      nextHasOwnMode &= shape.tables().isEmpty();
      if (!shape.understood() || shape.purity().compareTo(Purity.SESSION) >= 0) {
        after(shape);
      }
    }
    if (context.transaction().autoCommit()
        || (textControlled && succeeded && endsTransaction(call) && isIdleAfterEnd())) {
      end(true);
    }
  }

  private void after(Shape shape) {
    Shape.Kind kind = shape.kind();
    if (kind == Shape.Kind.SHOW) {
      return;
    }
    sessionChanged();
    if (kind == Shape.Kind.USE) {
      schemaChanged();
    } else if (kind == Shape.Kind.SESSION) {
      nextHasOwnMode |=
          context.transaction().autoCommit() && SETS_NEXT_TRANSACTION.matcher(shape.text()).find();
    } else if (kind == Shape.Kind.DDL || kind == Shape.Kind.UNKNOWN) {
      context.catalog().ddlRan();
    }
    ranControl |=
        kind == Shape.Kind.TRANSACTION_CONTROL
            || kind == Shape.Kind.CALL
            || (kind == Shape.Kind.SESSION && CHAINS_TRANSACTIONS.matcher(shape.text()).find())
            || kind == Shape.Kind.UNKNOWN;
  }

  /** Asking the server is not enough: H2 calls a transaction idle that has only read. */
  private static boolean endsTransaction(Call call) {
    List<Entry> entries = call.entries();
    if (entries.isEmpty()) {
      return false;
    }
    List<ParsedStatement> statements = entries.get(entries.size() - 1).statements();
    Shape last = statements.get(statements.size() - 1).shape();
    return last.kind() == Shape.Kind.TRANSACTION_CONTROL
        && ENDS_TRANSACTION.matcher(last.text()).matches();
  }

  /** A failure that may have cost work which the transaction already had is the caller's to see. */
  private boolean isIdle() throws SQLException {
    boolean now = context.sql().connection().getAutoCommit();
    try {
      return context.dialect().isIdle(now, true);
    } catch (SQLException e) {
      if (context.classify(e) != Failure.ORDINARY) {
        throw e;
      }
      return false;
    }
  }

  /** The application has just ended its transaction, so a failure here has nothing to undo. */
  private boolean isIdleAfterEnd() {
    try {
      return isIdle();
    } catch (SQLException e) {
      return false;
    }
  }
}
