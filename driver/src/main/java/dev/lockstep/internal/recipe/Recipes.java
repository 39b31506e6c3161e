package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.order.ShortTransaction;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The stage that takes a call's parent rows and resolved keys, and then sends it on unchanged. */
public final class Recipes implements Stage {
  static final String SNAPSHOT =
      "a read now would have started the transaction's snapshot too early";
  static final String TOO_MANY =
      "its keys could not be read, or were more than " + PlainReads.MAX_KEYS;

  private final Transaction transaction;
  private final NamedLocks namedLocks;
  private final Stage next;
  private final Settings settings;
  private final Listener listener;
  private final Set<String> parentNames = new HashSet<>();

  public Recipes(
      Transaction transaction,
      Settings settings,
      Listener listener,
      NamedLocks namedLocks,
      Stage next) {
    this.transaction = transaction;
    this.namedLocks = namedLocks;
    this.next = next;
    this.settings = settings;
    this.listener = listener;
    for (TableSettings table : settings.overrides().values()) {
      Parent parent = table.parent();
      if (parent != null && table.enabled()) {
        parentNames.add(parent.simpleName());
      }
    }
  }

  @Override
  public Result run(Call call, VendorStatement statement) throws SQLException {
    ShortTransaction wrapper = new ShortTransaction(transaction, call, statement);
    boolean autoCommit = transaction.autoCommit();
    boolean applies;
    try {
      applies = applies(call, wrapper);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    if (!applies) {
      return next.run(call, statement);
    }
    return autoCommit
        ? wrapper.run(() -> lockAndRun(call, statement))
        : lockAndRun(call, statement);
  }

  private boolean applies(Call call, ShortTransaction wrapper) throws SQLException {
    for (Shape shape : call.shapes()) {
      for (TableName table : shape.locked()) {
        String recipe = recipeFor(shape, table);
        if (recipe == null) {
          continue;
        } else if (call.is(Call.Flag.OPAQUE) || call.entries().isEmpty()) {
          listener.recipeSkipped(
              table, recipe, "Lockstep cannot be sure what the vendor's driver will send");
          return false;
        } else if (transaction.autoCommit() && !wrapper.invisible()) {
          listener.recipeSkipped(
              table, recipe, "in autocommit, it could not run in a transaction unnoticed");
          return false;
        }
        if (transaction.autoCommit()) {
          // Inside Lockstep's own transaction, this error would only make the batch run as given.
          new ParentKeys(transaction, listener, new PlainReads(transaction)).checkSettings(table);
        }
        return true;
      }
    }
    return false;
  }

  private @Nullable String recipeFor(Shape shape, TableName table) throws SQLException {
    if (isParent(table) || ParentKeys.parentOf(table, transaction) != null) {
      return ParentKeys.RECIPE;
    }
    return ResolvedKeys.appliesTo(shape, transaction) ? ResolvedKeys.RECIPE : null;
  }

  private boolean isParent(TableName table) {
    return parentNames.contains(table.simpleName());
  }

  private Result lockAndRun(Call call, VendorStatement statement) throws SQLException {
    try {
      lock(BoundStatement.of(call.entries()));
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    return next.run(call, statement);
  }

  /** Every read comes before every lock: once a lock is held, a snapshot cannot be given up. */
  private void lock(List<BoundStatement> steps) throws SQLException {

    PlainReads reads = new PlainReads(transaction);
    List<ParentRows> parents;
    ResolvedKeys resolved;
    try {
      parents = new ParentKeys(transaction, listener, reads).find(steps, this::isParent);
      resolved = new ResolvedKeys(transaction, listener, steps, reads);
    } finally {
      reads.finish();
    }
    for (ParentRows rows : parents) {
      rows.arrange(transaction, transaction.held()::holdsParent);
    }
    parents.removeIf(rows -> rows.keys().isEmpty());
    if (!parents.isEmpty()) {
      new ParentLocks(transaction, listener, settings.gateWait(), namedLocks, reads, parents)
          .lock();
      for (ParentRows rows : parents) {
        rows.keys().forEach(key -> transaction.held().lockedParent(rows.turn(key)));
      }
    }

    resolved.lock();
  }
}
