package dev.lockstep.internal.statement;

import java.sql.ResultSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an {@code execute} method returned. */
public final class Result {
  private static final long[] NO_COUNTS = {};

  /** From {@code executeQuery}. */
  public final @Nullable ResultSet rows;

  /** From {@code execute}. */
  public final boolean hasRows;

  /** One from {@code executeUpdate}, or one for each entry of a batch. */
  public final long[] counts;

  /** The {@linkplain Call#followers followers} whose rows were locked for the call. */
  public final List<List<Entry>> followers;

  private Result(
      @Nullable ResultSet rows, boolean hasRows, long[] counts, List<List<Entry>> followers) {
    this.rows = rows;
    this.hasRows = hasRows;
    this.counts = counts;
    this.followers = followers;
  }

  public static Result of(ResultSet rows) {
    return new Result(rows, true, NO_COUNTS, List.of());
  }

  public static Result of(boolean hasRows) {
    return new Result(null, hasRows, NO_COUNTS, List.of());
  }

  public static Result of(long... counts) {
    return new Result(null, false, counts, List.of());
  }

  public Result withFollowers(List<List<Entry>> locked) {
    return new Result(rows, hasRows, counts, locked);
  }

  /** What the application was given: the rows, the counts or the flag. */
  public Object value() {
    return rows != null ? rows : counts.length > 0 ? counts : (Object) hasRows;
  }
}
