package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.order.ShortTransaction;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.transaction.Context;
import java.sql.SQLException;
import java.sql.Statement;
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

  private final Context context;
  private final NamedLocks namedLocks;
  private final Stage next;
  private final GuardedLocks guard;
  private final Set<String> parentNames = new HashSet<>();

  /** The parent rows that the transaction has taken. Past the bound they are just taken again. */
  private final Set<String> taken = new HashSet<>();

  private long generation;

  public Recipes(Context context, NamedLocks namedLocks, Stage next) {
    this.context = context;
    this.namedLocks = namedLocks;
    this.next = next;
    guard = new GuardedLocks(context);
    for (TableSettings settings : context.settings().overrides().values()) {
      Parent parent = settings.parent();
      if (parent != null && settings.enabled()) {
        parentNames.add(parent.simpleName());
      }
    }
  }

  @Override
  public Object run(Call call, Statement statement, boolean loaded) throws SQLException {
    ShortTransaction own = new ShortTransaction(context, call, statement);
    boolean autoCommit = context.transaction().autoCommit();
    boolean applies;
    try {
      applies = applies(call, own);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    if (!applies) {
      return next.run(call, statement, loaded);
    }
    return autoCommit
        ? own.run(() -> lockAndRun(call, statement, loaded))
        : lockAndRun(call, statement, loaded);
  }

  private boolean applies(Call call, ShortTransaction own) throws SQLException {
    for (Shape shape : call.shapes()) {
      for (TableName table : shape.locked()) {
        String recipe = recipeFor(shape, table);
        if (recipe == null) {
          continue;
        } else if (call.is(Call.Flag.OPAQUE) || call.entries().isEmpty()) {
          context
              .listener()
              .recipeSkipped(
                  table, recipe, "Lockstep cannot be sure what the vendor's driver will send");
          return false;
        } else if (context.transaction().autoCommit() && !own.invisible()) {
          context
              .listener()
              .recipeSkipped(
                  table, recipe, "in autocommit, it could not run in a transaction unnoticed");
          return false;
        }
        if (context.transaction().autoCommit()) {
          // Inside Lockstep's own transaction, this error would only make the batch run as given.
          ParentKeys.checkSettings(table, context);
        }
        return true;
      }
    }
    return false;
  }

  private @Nullable String recipeFor(Shape shape, TableName table) throws SQLException {
    if (isParent(table) || ParentKeys.parentOf(table, context) != null) {
      return ParentKeys.RECIPE;
    }
    return ResolvedKeys.appliesTo(shape, context) ? ResolvedKeys.RECIPE : null;
  }

  private boolean isParent(TableName table) {
    return parentNames.contains(table.simpleName());
  }

  private Object lockAndRun(Call call, Statement statement, boolean loaded) throws SQLException {
    try {
      lock(BoundStatement.of(call.entries()));
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    return next.run(call, statement, loaded);
  }

  /** Every read comes before every lock: once a lock is held, a snapshot cannot be given up. */
  private void lock(List<BoundStatement> steps) throws SQLException {
    if (generation != context.transaction().generation()) {
      taken.clear();
    }
    PlainReads reads = new PlainReads(context);
    List<ParentRows> parents;
    ResolvedKeys resolved;
    try {
      parents = new ParentKeys(context, reads).find(steps, this::isParent);
      resolved = new ResolvedKeys(context, steps, reads);
    } finally {
      reads.finish();
    }
    for (ParentRows rows : parents) {
      rows.arrange(context, taken::contains);
    }
    parents.removeIf(rows -> rows.keys().isEmpty());
    if (!parents.isEmpty()) {
      new ParentLocks(context, namedLocks, reads, parents).lock();
      parents.forEach(this::remember);
    }
    generation = context.transaction().generation();
    resolved.lock(guard);
  }

  private void remember(ParentRows rows) {
    for (Key key : rows.keys()) {
      if (taken.size() < PlainReads.MAX_KEYS) {
        taken.add(rows.turn(key));
      }
    }
  }
}
