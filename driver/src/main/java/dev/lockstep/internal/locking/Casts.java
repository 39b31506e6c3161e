package dev.lockstep.internal.locking;

import dev.lockstep.internal.schema.ColumnType.Family;
import java.math.BigDecimal;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells which casts of a key's value leave it as it is. */
final class Casts {
  private static final Pattern TYPE =
      Pattern.compile("([a-z0-9_ ]+?) ?(?:\\( ?(\\d{1,9}) ?(?:, ?(\\d{1,9}) ?)?\\))?");
  private static final Set<String> INTEGERS =
      Set.of(
          "bigint",
          "int8",
          "integer",
          "int",
          "int4",
          "smallint",
          "int2",
          "signed",
          "signed integer");
  private static final Set<String> DECIMALS = Set.of("numeric", "decimal", "number");
  private static final Set<String> TEXTS =
      Set.of("text", "varchar", "character varying", "varchar2");
  private static final Set<String> OTHER_TEXTS =
      Set.of("citext", "char", "character", "bpchar", "nchar", "bytea", "binary", "varbinary");

  /** A decimal with no stated precision has ten digits on MySQL. */
  private static final int DEFAULT_PRECISION = 10;

  private Casts() {}

  /** Whether the cast keeps a value that has this position in a column of this family. */
  static boolean keep(String cast, Family family, Object value, Object position) {
    Matcher type = TYPE.matcher(cast);
    if (!type.matches()) {
      return false;
    }
    String name = type.group(1);
    String length = type.group(2);
    switch (family) {
      case NUMBER:
        return INTEGERS.contains(name)
            ? position instanceof Long
            : DECIMALS.contains(name) && fits(position, length, type.group(3));
      case TEXT:
      case CASELESS_TEXT:
        return TEXTS.contains(name)
            && (length == null || value.toString().length() <= Integer.parseInt(length));
      case UUID:
        return name.equals("uuid");
      case BINARY:
        return name.equals("bytea");
      case DATE:
        return name.equals("date");
      case TIMESTAMP:
        return name.equals("timestamp") && position instanceof Long;
      default:
        return false;
    }
  }

  /** Whether the cast gives text or bytes. */
  static boolean isTextual(String cast) {
    Matcher type = TYPE.matcher(cast);
    return type.matches() && (TEXTS.contains(type.group(1)) || OTHER_TEXTS.contains(type.group(1)));
  }

  /** Whether text cast like this is still compared under the column's collation, or more finely. */
  static boolean keepsCollation(String cast) {
    return TEXTS.contains(cast) || cast.equals("citext");
  }

  private static boolean fits(Object position, @Nullable String precision, @Nullable String scale) {
    BigDecimal number = new BigDecimal(position.toString());
    int digits = precision == null ? DEFAULT_PRECISION : Integer.parseInt(precision);
    int fraction = scale == null ? 0 : Integer.parseInt(scale);
    return number.scale() <= fraction && number.precision() - number.scale() <= digits - fraction;
  }
}
