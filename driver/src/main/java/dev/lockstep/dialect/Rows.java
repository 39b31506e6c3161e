package dev.lockstep.dialect;

import dev.lockstep.catalog.TableId;
import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Walks the rows of a catalog query. */
final class Rows {
  /** Acts on the current row. */
  @FunctionalInterface
  interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  private Rows() {}

  static void each(OwnSql sql, Query query, Visitor visitor) throws SQLException {
    sql.query(
        query,
        row -> {
          visitor.visit(row);
          return true;
        });
  }

  /** Visits the metadata rows of one table, since a driver may take its name for a pattern. */
  static void eachOf(TableId table, String prefix, ResultSet metaData, Visitor visitor)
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
