package dev.lockstep.internal.dialect.h2;

import static dev.lockstep.internal.schema.ColumnType.cast;

import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;

/** Turns a row of H2's INFORMATION_SCHEMA.COLUMNS into a column type. */
final class H2Types {
  private H2Types() {}

  static ColumnType of(ResultSet column) throws SQLException {
    String type = column.getString("DATA_TYPE").toUpperCase(Locale.ROOT);
    long length = column.getLong("CHARACTER_MAXIMUM_LENGTH");
    int fraction = column.getInt("DATETIME_PRECISION");
    String sized = cast(type + "(" + length + ")");
    String timed = cast(type + "(" + fraction + ")");
    switch (type) {
      case "TINYINT":
      case "SMALLINT":
      case "INTEGER":
      case "BIGINT":
        return ColumnType.signed(column.getInt("NUMERIC_PRECISION"));
      case "NUMERIC":
        return ColumnType.decimal(
            column.getInt("NUMERIC_PRECISION"), column.getInt("NUMERIC_SCALE"), true);
      case "CHARACTER":
      case "CHARACTER VARYING":
      case "VARCHAR_IGNORECASE":
        boolean padded = type.equals("CHARACTER");
        return type.equals("VARCHAR_IGNORECASE")
                || !"OFF".equalsIgnoreCase(column.getString("COLLATION_NAME"))
            ? ColumnType.sized(Family.COLLATED_TEXT, length, padded, sized)
            : ColumnType.sized(Family.TEXT, length, padded, null);
      case "BINARY":
      case "BINARY VARYING":
        return ColumnType.sized(Family.BINARY, length, type.equals("BINARY"), sized);
      case "UUID":
        return ColumnType.of(Family.UUID, 0, cast(type));
      case "DATE":
        return ColumnType.of(Family.DATE, 0, cast(type));
      case "TIMESTAMP":
        return ColumnType.of(Family.TIMESTAMP, fraction, timed);
      case "TIME":
        return ColumnType.of(Family.OTHER, fraction, timed);
      case "TIMESTAMP WITH TIME ZONE":
        return ColumnType.of(
            Family.OTHER, fraction, cast("TIMESTAMP(" + fraction + ") WITH TIME ZONE"));
      case "BOOLEAN":
        return ColumnType.of(Family.OTHER, 0, cast(type));
      default:
        return ColumnType.UNKNOWN;
    }
  }
}
