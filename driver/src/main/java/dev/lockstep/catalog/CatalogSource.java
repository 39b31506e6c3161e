package dev.lockstep.catalog;

import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Asks one connection's server about tables. These queries need only DML privileges, take no row
 * lock, and on InnoDB start no snapshot.
 */
public interface CatalogSource {
  /** Finds what the name means on this connection now; null if nothing. */
  @Nullable TableId resolve(TableName name) throws SQLException;

  /** Reads a table's facts; null if they cannot be known. */
  @Nullable TableFacts describe(TableId table) throws SQLException;

  /** Reads how completely a write is undone. Cheap, since it is asked afresh for each replay. */
  Undo undo(TableId table) throws SQLException;
}
