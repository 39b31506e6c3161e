package dev.lockstep.session;

import dev.lockstep.call.Call;
import dev.lockstep.call.Entry;
import dev.lockstep.context.Context;
import dev.lockstep.event.Refusal;
import dev.lockstep.gate.Gate;
import dev.lockstep.order.PendingBatches;
import dev.lockstep.replay.Replay;
import dev.lockstep.sql.Piece;
import dev.lockstep.sql.Purity;
import dev.lockstep.sql.Shape;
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

  private final Context context;
  private final Replay replay;
  private final Gate gate;
  private final PendingBatches pending;
  private final boolean exclusive;
  private boolean open;
  private boolean autoCommit;
  private boolean nextStartSeen;

  /** Whether someone else runs transactions on the connection, and may add to any later one. */
  private boolean shared;

  private boolean textControlled;
  private boolean ranControl;
  private boolean sessionChanged;
  private int unwrapped;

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
    boolean seen = !textControlled && (now || (nextStartSeen && !shared));
    context.transaction().begin(now, seen);
    replay.begin();
    open = true;
    if (!seen) {
      replay.refuse(textControlled && ranControl ? Refusal.TEXT_CONTROL : Refusal.UNSEEN_START);
    } else if (unwrapped > 0 && !now) {
      unseenWork(Refusal.UNWRAPPED);
    }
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
    context.observer().ended();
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
      if (!shape.understood() || shape.purity().compareTo(Purity.SESSION) >= 0) {
        after(shape.kind());
      }
    }
    if (context.transaction().autoCommit()
        || (textControlled && succeeded && endsTransaction(call) && isIdle())) {
      end(true);
    }
  }

  private void after(Shape.Kind kind) {
    if (kind == Shape.Kind.SHOW) {
      return;
    }
    sessionChanged();
    if (kind == Shape.Kind.DDL || kind == Shape.Kind.UNKNOWN) {
      context.catalog().ddlRan();
    }
    ranControl |=
        kind == Shape.Kind.TRANSACTION_CONTROL
            || kind == Shape.Kind.CALL
            || kind == Shape.Kind.SESSION
            || kind == Shape.Kind.UNKNOWN;
  }

  /** Asking the server is not enough: H2 calls a transaction idle that has only read. */
  private static boolean endsTransaction(Call call) {
    List<Entry> entries = call.entries();
    if (entries.isEmpty()) {
      return false;
    }
    List<Piece> pieces = entries.get(entries.size() - 1).pieces();
    Shape last = pieces.get(pieces.size() - 1).shape();
    return last.kind() == Shape.Kind.TRANSACTION_CONTROL
        && ENDS_TRANSACTION.matcher(last.text()).matches();
  }

  private boolean isIdle() {
    try {
      return context.dialect().isIdle(context.sql().connection().getAutoCommit(), true);
    } catch (SQLException e) {
      return false;
    }
  }
}
