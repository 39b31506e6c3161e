package dev.lockstep.internal.schema;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Asks one connection's server about tables. These queries need only DML privileges, take no row
 * lock, on InnoDB start no snapshot, and cost the same however many tables the server has.
 */
public interface CatalogSource {
  /** Finds what the name means on this connection now; null if nothing. */
  @Nullable TableId resolve(TableName name) throws SQLException;

  /** Reads the facts that hold for as long as the table has this id; null if they are unknown. */
  @Nullable TableFacts describe(TableId table) throws SQLException;

  /**
   * Checks facts against the server, for a write that is about to run. Where it can, it first takes
   * the table lock that the write would, so that waiting DDL comes before the check.
   *
   * @param incomingKeys whether foreign keys that refer to the table matter to the write
   * @return the facts, with any marks that the id does not cover; null if the id has changed
   */
  default @Nullable TableFacts verify(
      TableName name, TableId id, TableFacts facts, boolean incomingKeys, Snapshot snapshot)
      throws SQLException {
    return id.equals(resolve(name)) ? facts : null;
  }

  /**
   * Whether {@link #verify} keeps its own failure from a transaction that has done work, and then
   * returns null.
   */
  default boolean guardsVerify() {
    return false;
  }

  /**
   * Whether {@link #verify}, as a transaction's first statement, ends with a rollback, and so
   * leaves no lock.
   */
  default boolean verifyRollsBack() throws SQLException {
    return false;
  }

  /** Reads how completely a write is undone. It is asked afresh each time. */
  Undo undo(TableId table, Snapshot snapshot) throws SQLException;

  /**
   * Whether the server shows that triggers which the user cannot read reach only tables that a
   * rollback restores. It is asked after a deadlock, of a table that is {@link Undo#HIDDEN}.
   */
  default boolean reachesOnlyTransactional(TableId table) throws SQLException {
    return false;
  }

  /**
   * Whether the triggers of an UPDATE or a DELETE are shown to leave the same rows after one
   * statement as after many. In one they all read the same time, so a write that is keyed by the
   * time, or that keeps history, could lose rows. Plain INSERTs would fail instead.
   */
  default boolean triggersAllowFusing(
      TableId table, TableFacts facts, Shape.Kind kind, Snapshot snapshot) throws SQLException {
    return false;
  }

  /** Reads what a write to a table that has triggers does with sequences. */
  default TriggerDraws triggerDraws(TableId table) throws SQLException {
    return TriggerDraws.DRAW;
  }
}
