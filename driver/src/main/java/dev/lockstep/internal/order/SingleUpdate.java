package dev.lockstep.internal.order;

import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.ForeignKeys;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a call that updates one row by its primary key, and locks no other. */
public final class SingleUpdate {
  private SingleUpdate() {}

  /** The row's key; null if the call may do more. */
  public static @Nullable Key rowOf(Call call, Transaction transaction) throws SQLException {
    Shape shape = call.shapes().get(0);
    Writes writes = new Writes(transaction);
    if (!call.isSingleStatement()
        || shape.kind() != Shape.Kind.UPDATE
        || writes.verdict(shape).unsortable != null) {
      return null;
    }
    BoundStatement update = call.entries().get(0).statement(0);
    Set<String> assigned = update.target().assignments().keySet();
    boolean locksParent =
        ForeignKeys.of(update.target().table(), transaction).stream()
            .anyMatch(key -> key.columns.stream().anyMatch(assigned::contains));
    return locksParent ? null : writes.key(update);
  }
}
