package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.ValueKind;
import org.jspecify.annotations.Nullable;

/** How one session takes a single statement in place of many entries of a batch. */
public interface FusedWrites {
  /** Writes a whole number into a statement, as the batch's values are: bound, or as a literal. */
  void appendKey(Query query, long key);

  /** The start of an UPDATE, up to its SET, that finds a list of keys by the primary key alone. */
  Query startUpdate(Target target);

  /**
   * The same for a DELETE, up to its WHERE; null if the server cannot be held to the primary key.
   */
  @Nullable Query startDelete(Target target);

  /**
   * What is left then: a DELETE that looks up just these keys, and deletes their rows in ascending
   * order. A WHERE may follow, but no ORDER BY.
   */
  Query startJoinedDelete(Target target, Column key, long[] keys);

  /** The most bytes of one statement, with its values. */
  int maxBytes();

  /** Past this many values of its own, an entry costs the server more fused than by itself. */
  int maxValues();

  /** Whether the driver encodes a lone statement's values just as it does a batch's. */
  boolean encodesAsBatch();

  /** Whether such a column takes values of this kind from a CASE just as it does directly. */
  boolean keeps(ColumnType column, ValueKind kind);

  /** Whether a list and a CASE compare such a key column with these values as an equality does. */
  boolean findsBy(ColumnType column, ValueKind kind);

  /**
   * Whether a trigger that assigns an ON UPDATE column keeps the server from setting it in the
   * statement's later rows too.
   */
  boolean triggersStopLaterStamps();

  /** Whether arithmetic on the column gives a number. */
  boolean isNumeric(ColumnType column);

  /** How many update counts a statement shows as its results after a batch of this size. */
  int countsShown(int entries);
}
