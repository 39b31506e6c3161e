package dev.lockstep.dialect;

import static dev.lockstep.catalog.ColumnType.VALUE;

import dev.lockstep.catalog.ColumnType;
import dev.lockstep.catalog.ColumnType.Family;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;

/**
 * Turns a row of information_schema.COLUMNS into a column type. Every rank expression has a length
 * of its own, since MariaDB sizes a prepared VALUES list before it has seen the parameters.
 */
final class MySqlTypes {
  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private MySqlTypes() {}

  static ColumnType of(ResultSet column) throws SQLException {
    String type = column.getString("DATA_TYPE").toLowerCase(Locale.ROOT);
    boolean signed = !column.getString("COLUMN_TYPE").contains("unsigned");
    long length = column.getLong("CHARACTER_MAXIMUM_LENGTH");
    int fraction = column.getInt("DATETIME_PRECISION");
    Integer bits = INTEGER_BITS.get(type);
    if (bits != null) {
      return signed ? Numbers.signed(bits) : Numbers.unsigned(bits);
    }
    switch (type) {
      case "decimal":
        return Numbers.decimal(
            column.getInt("NUMERIC_PRECISION"), column.getInt("NUMERIC_SCALE"), signed);
      case "char":
      case "varchar":
        return text(column, length, type.equals("char"));
      case "tinytext":
      case "text":
      case "mediumtext":
      case "longtext":
        return ColumnType.sized(Family.COLLATED_TEXT, length, false, null);
      case "binary":
        return ColumnType.sized(Family.BINARY, length, true, cast("BINARY(" + length + ")"));
      case "varbinary":
        // A cast to BINARY(n) would pad. Hexadecimal digits sort as their bytes do.
        String hex = chars("HEX(" + cast("BINARY") + ")", 2 * length, "ascii");
        return ColumnType.sized(Family.BINARY, length, false, hex);
      case "date":
        return ColumnType.of(Family.DATE, 0, cast("DATE"));
      case "datetime":
        return ColumnType.of(Family.TIMESTAMP, fraction, cast("DATETIME(" + fraction + ")"));
      case "timestamp":
        // All the local times that a clock change skips are stored as one instant.
        return ColumnType.of(
            Family.OTHER, fraction, "UNIX_TIMESTAMP(" + cast("DATETIME(" + fraction + ")") + ")");
      case "time":
        return ColumnType.of(Family.OTHER, fraction, cast("TIME(" + fraction + ")"));
      case "uuid":
      case "inet4":
      case "inet6":
        return ColumnType.of(Family.OTHER, 0, cast(type));
      default:
        return ColumnType.of(Family.OTHER, 0, null);
    }
  }

  /** Storing may cut text to the column's length, and CHAR drops its trailing spaces. */
  private static ColumnType text(ResultSet column, long length, boolean fixed) throws SQLException {
    String stored = chars(VALUE, length, column.getString("CHARACTER_SET_NAME"));
    String rankSql =
        (fixed ? "RTRIM(" + stored + ")" : stored)
            + " COLLATE "
            + column.getString("COLLATION_NAME");
    return ColumnType.sized(Family.COLLATED_TEXT, length, fixed, rankSql);
  }

  private static String cast(String type) {
    return "CAST(" + VALUE + " AS " + type + ")";
  }

  private static String chars(String expression, long length, String characterSet) {
    return "CAST(" + expression + " AS CHAR(" + length + ") CHARACTER SET " + characterSet + ")";
  }
}
