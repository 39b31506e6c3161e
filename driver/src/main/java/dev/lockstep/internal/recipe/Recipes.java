package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.order.ShortTransaction;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.SkippedRecipes;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The stage that takes a call's parent rows and resolved keys, and then sends it on unchanged. */
public final class Recipes implements Stage {

  private final Transaction transaction;
  private final Turns turns;
  private final Stage next;
  private final Settings settings;
  private final Set<String> parentNames = new HashSet<>();

  public Recipes(Transaction transaction, Settings settings, Turns turns, Stage next) {
    this.transaction = transaction;
    this.turns = turns;
    this.next = next;
    this.settings = settings;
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
    boolean applies;
    try {
      applies = applies(call, wrapper);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    if (!applies) {
      return next.run(call, statement);
    }
    return transaction.autoCommit()
        ? wrapper.run(() -> lockAndRun(call, statement))
        : lockAndRun(call, statement);
  }

  private boolean applies(Call call, ShortTransaction wrapper) throws SQLException {
    for (Shape shape : call.shapes()) {
      for (TableName table : shape.locked()) {
        String recipe = recipeFor(shape, table);
        if (recipe == null) {
          continue;
        }
        String obstacle = obstacle(call, wrapper);
        if (obstacle != null) {
          SkippedRecipes.note(transaction, table, recipe, obstacle);
        }
        return obstacle == null;
      }
    }
    return false;
  }

  private @Nullable String obstacle(Call call, ShortTransaction wrapper) throws SQLException {
    if (call.is(Call.Flag.OPAQUE) || call.entries().isEmpty()) {
      return "Lockstep cannot be sure what the vendor's driver will send";
    }
    return transaction.autoCommit() && !wrapper.invisible()
        ? "in autocommit, it could not run in a transaction unnoticed"
        : null;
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
  private void lock(List<BoundStatement> statements) throws SQLException {
    PlainReads reads = new PlainReads(transaction);
    List<ParentRows> parents;
    ResolvedKeys resolved;
    try {
      parents = new ParentKeys(transaction, reads).find(statements, this::isParent);
      resolved = new ResolvedKeys(transaction, statements, reads);
    } finally {
      reads.finish();
    }
    for (ParentRows rows : parents) {
      rows.arrange(transaction, transaction.held()::holdsParent);
    }
    parents.removeIf(rows -> rows.keys().isEmpty());
    if (!parents.isEmpty()) {
      new ParentLocks(transaction, settings.gateWait(), turns, reads, parents).lock();
    }
    resolved.lock();
  }
}
