package dev.lockstep.internal.dialect.mysql;

import static dev.lockstep.internal.schema.ColumnType.VALUE;
import static dev.lockstep.internal.schema.ColumnType.cast;

import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a column's definition into a column type. Every rank expression has a length of its own,
 * since MariaDB sizes a prepared VALUES list before it has seen the parameters.
 */
final class MySqlTypes {
  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private static final Pattern SIZES = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");

  /** Collations for no particular language, with the default ones of these character sets. */
  private static final Pattern PLAIN_ORDER =
      Pattern.compile(
          "(utf8(mb[34])?|ascii|latin1)(_((0900_|nopad_)?bin|(general|unicode(_520)?)(_nopad)?_ci|(0900|uca1400)(_nopad)?_a[is]_c[is]))?|latin1_swedish_ci");

  private MySqlTypes() {}

  static ColumnType of(DefinitionClause column, DefinitionClause table) {
    String type = column.get(1);
    Integer bits = INTEGER_BITS.get(type);
    boolean signed = !column.has("unsigned");
    int length = size(column, 0);
    if (bits != null) {
      return signed ? ColumnType.signed(bits) : ColumnType.unsigned(bits);
    }
    switch (type) {
      case "decimal":
        return ColumnType.decimal(length, size(column, 1), signed);
      case "char":
      case "varchar":
        return text(column, table, length, type.equals("char"));
      case "tinytext":
      case "text":
      case "mediumtext":
      case "longtext":
        return ColumnType.sized(Family.COLLATED_TEXT, Integer.MAX_VALUE, false, null);
      case "binary":
        return ColumnType.sized(Family.BINARY, length, true, cast("BINARY(" + length + ")"));
      case "varbinary":
        // A cast to BINARY(n) would pad. Hexadecimal digits sort as their bytes do.
        String hex = chars("HEX(" + cast("BINARY") + ")", 2L * length, "ascii");
        return ColumnType.sized(Family.BINARY, length, false, hex);
      case "date":
        return ColumnType.of(Family.DATE, 0, cast("DATE"));
      case "datetime":
        return ColumnType.of(Family.TIMESTAMP, length, cast("DATETIME(" + length + ")"));
      case "timestamp":
        // All the local times that a clock change skips are stored as one instant.
        return ColumnType.of(
            Family.OTHER, length, "UNIX_TIMESTAMP(" + cast("DATETIME(" + length + ")") + ")");
      case "time":
        // In a prepared statement, MySQL would read a bare parameter as a date and a time.
        return ColumnType.of(
            Family.OTHER, length, "CAST(CONCAT(" + VALUE + ") AS TIME(" + length + "))");
      case "uuid":
        return ColumnType.of(Family.UUID, 0, cast(type));
      case "inet4":
      case "inet6":
        return ColumnType.of(Family.OTHER, 0, cast(type));
      default:
        return ColumnType.UNKNOWN;
    }
  }

  /** One of the numbers in parentheses after the type's name; zero if it is not there. */
  private static int size(DefinitionClause column, int place) {
    Matcher sizes = SIZES.matcher(column.get(2));
    String digits = sizes.matches() ? sizes.group(place + 1) : null;
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  /** Storing may cut text to the column's length, and CHAR drops its trailing spaces. */
  private static ColumnType text(
      DefinitionClause column, DefinitionClause table, int length, boolean fixed) {
    boolean ownSet = column.has("CHARACTER", "SET");
    String characterSet =
        (ownSet ? column.after("CHARACTER", "SET") : table.after("CHARSET")).get(0);
    // With no collation printed, it is the character set's default, which the cast gives too.
    String collation = ((ownSet || column.has("COLLATE")) ? column : table).after("COLLATE").get(0);
    String stored = chars(VALUE, length, characterSet);
    String rankSql =
        (fixed ? "RTRIM(" + stored + ")" : stored)
            + (collation.isEmpty() ? "" : " COLLATE " + collation);
    ColumnType type = ColumnType.sized(Family.COLLATED_TEXT, length, fixed, rankSql);
    return PLAIN_ORDER.matcher(collation.isEmpty() ? characterSet : collation).matches()
        ? type.inPlainOrder()
        : type;
  }

  private static String chars(String expression, long length, String characterSet) {
    return "CAST(" + expression + " AS CHAR(" + length + ") CHARACTER SET " + characterSet + ")";
  }
}
