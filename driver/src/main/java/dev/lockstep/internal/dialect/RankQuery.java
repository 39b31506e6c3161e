package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The query that has a server rank values, as one database spells it. */
public final class RankQuery {
  /** Reads a table {@code v} of positions {@code i} and values {@code k}. */
  public static final String SELECT = "SELECT i, DENSE_RANK() OVER (ORDER BY k), k IS NULL FROM ";

  public static final RankQuery STANDARD = new RankQuery(SELECT + "(VALUES ", "(", ") v (i, k)");

  private final String before;
  private final String rowStart;
  private final String after;

  public RankQuery(String before, String rowStart, String after) {
    this.before = before;
    this.rowStart = rowStart;
    this.after = after;
  }

  /** Returns each value's rank, counted from 1. */
  public int[] run(QueryRunner sql, List<Consumer<Query>> values) throws SQLException {
    if (values.size() > Dialect.MAX_RANKED) {
      throw unsupported("more than " + Dialect.MAX_RANKED + " keys at once");
    }
    int[] ranks = new int[values.size()];
    if (values.isEmpty()) {
      return ranks;
    }
    Query query = new Query(before);
    int position = 0;
    for (Consumer<Query> value : values) {
      value.accept(query.append((position == 0 ? "" : ",") + rowStart + position++ + ","));
      query.append(")");
    }
    query.append(after);
    for (int[] row :
        sql.query(query, r -> new int[] {r.getInt(1), r.getBoolean(3) ? 0 : r.getInt(2)})) {
      ranks[row[0]] = row[1];
    }
    // A cast gives null for a bad value, which a write might still store as some key.
    if (Arrays.stream(ranks).anyMatch(rank -> rank == 0)) {
      throw new SQLDataException("A key is null, or not a value of its column's type", "22000");
    }
    return ranks;
  }

  public static SQLException unsupported(String what) {
    return new SQLFeatureNotSupportedException("The server cannot rank " + what, "0A000");
  }
}
