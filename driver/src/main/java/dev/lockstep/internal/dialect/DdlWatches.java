package dev.lockstep.internal.dialect;

import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;

/**
 * A watch is a named object in the server's session. It tells, in one short round trip, whether DDL
 * has changed anything that a write to one table would use. Between transactions it holds no lock.
 */
public interface DdlWatches {
  /** The vendor's own connection. Its watches outlast a pool's proxy for it. */
  Object owner();

  /**
   * Starts a watch for an UPDATE or a DELETE, in place of any of that name. Returns false if the
   * server should not be given one.
   */
  boolean start(String name, TableId table, TableFacts facts, Shape.Kind kind) throws SQLException;

  /**
   * Takes the table locks that the write would, which keep DDL away until the transaction ends.
   * Returns false if something may have changed since the start, or the watch is gone.
   */
  boolean check(String name) throws SQLException;

  void stop(String name) throws SQLException;
}
