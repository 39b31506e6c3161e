package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.TableId;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Walks the rows of a catalog query. */
public final class Rows {
  /** Acts on the current row. */
  @FunctionalInterface
  public interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  private Rows() {}

  public static void each(QueryRunner sql, Query query, Visitor visitor) throws SQLException {
    sql.query(
        query,
        row -> {
          visitor.visit(row);
          return true;
        });
  }

  /** Visits the metadata rows of one table, since a driver may take its name for a pattern. */
  public static void eachOf(TableId table, String prefix, ResultSet metaData, Visitor visitor)
      throws SQLException {
    try (metaData) {
      while (metaData.next()) {
        if (isOf(table, prefix, metaData)) {
          visitor.visit(metaData);
        }
      }
    }
  }

  /** Whether the metadata row's schema and table columns, with this prefix, name the table. */
  static boolean isOf(TableId table, String prefix, ResultSet row) throws SQLException {
    return table.schema().equals(row.getString(prefix + "TABLE_SCHEM"))
        && table.name().equals(row.getString(prefix + "TABLE_NAME"));
  }
}
