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

  /** Changes whenever locks that were taken may have been let go. */
  long generation();

  Snapshot snapshotFor(TableName table);
}
