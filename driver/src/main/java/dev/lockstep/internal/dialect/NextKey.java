package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.Shape;
import java.math.BigInteger;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A session's means of choosing the auto-increment key that its next INSERT takes. */
public interface NextKey {
  /** Whether the statement only reads the key that the last INSERT took. */
  boolean isReadBy(Shape shape);

  /** Whether {@link #set} and {@link #setLast} leave the connection as usable as it was. */
  boolean canBeSet() throws SQLException;

  /** Whether a row that gives zero for its key draws one. */
  boolean drawsOnZero() throws SQLException;

  /** The first key of the session's last INSERT that drew any. */
  BigInteger last() throws SQLException;

  /** Changes what {@link #last} and the application's own query for it return. */
  void setLast(BigInteger key) throws SQLException;

  /** Makes the next INSERT take this key for its first row, and the following ones for the rest. */
  void set(BigInteger key) throws SQLException;

  /**
   * Makes sure that no later INSERT takes it. Throws if the connection had to be closed for that.
   *
   * @param failedInsert sends the INSERT again, if it has failed and the transaction may be rolled
   *     back; otherwise null
   */
  void clear(@Nullable Work<?> failedInsert) throws SQLException;
}
