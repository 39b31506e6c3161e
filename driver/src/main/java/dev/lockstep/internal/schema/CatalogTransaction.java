package dev.lockstep.internal.schema;

import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What the catalog needs of the transaction in which its queries run. */
public interface CatalogTransaction {
  /**
   * Returns the work's result, or null if it failed by its own fault. Failures that the
   * application's statement would have met too, such as a deadlock or a timeout, are thrown, and so
   * is any that may have cost the transaction.
   */
  <T> @Nullable T quietly(Lookup<T> work) throws SQLException;

  /**
   * Changes whenever locks on tables may have been let go, even those of Lockstep's own queries.
   */
  long tableLockGeneration();

  Snapshot snapshotFor(TableName table);
}
