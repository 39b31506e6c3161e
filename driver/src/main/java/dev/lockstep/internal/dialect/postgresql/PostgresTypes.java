package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Turns a row of the columns query, which has followed domains down, into a column type. */
final class PostgresTypes {
  /** The length word that a type modifier counts in. */
  private static final int HEADER = 4;

  private PostgresTypes() {}

  static ColumnType of(ResultSet column) throws SQLException {
    String schema = column.getString("type_schema");
    String name = column.getString("type_name");
    int modifier = column.getInt("modifier");
    String rankSql = rankSql(column, schema, name, modifier);
    if (!schema.equals("pg_catalog")) {
      return name.equals("citext")
          ? ColumnType.sized(Family.COLLATED_TEXT, Integer.MAX_VALUE, false, rankSql)
          : ColumnType.of(Family.OTHER, 0, rankSql);
    }
    switch (name) {
      case "int2":
        return ColumnType.signed(16);
      case "int4":
        return ColumnType.signed(32);
      case "int8":
        return ColumnType.signed(64);
      case "numeric":
        return modifier < 0 ? ColumnType.UNLIMITED : numeric(modifier - HEADER);
      case "text":
      case "varchar":
      case "bpchar":
        long length = modifier < 0 ? Integer.MAX_VALUE : modifier - HEADER;
        boolean padded = name.equals("bpchar");
        return column.getBoolean("deterministic")
            ? ColumnType.sized(Family.TEXT, length, padded, null)
            : ColumnType.sized(Family.COLLATED_TEXT, length, padded, rankSql);
      case "uuid":
        return ColumnType.of(Family.UUID, 0, rankSql);
      case "bytea":
        return ColumnType.sized(Family.BINARY, Integer.MAX_VALUE, false, rankSql);
      case "date":
        return ColumnType.of(Family.DATE, 0, rankSql);
      case "timestamp":
        return ColumnType.of(Family.TIMESTAMP, modifier < 0 ? 6 : modifier, rankSql);
      default:
        return ColumnType.of(Family.OTHER, 0, rankSql);
    }
  }

  /** The precision is in the high half, and the scale is a signed number of eleven bits. */
  private static ColumnType numeric(int packed) {
    return ColumnType.decimal(packed >>> 16, (packed << 21) >> 21, true);
  }

  /** Names the type so that it means the same under every search path. */
  private static @Nullable String rankSql(
      ResultSet column, String schema, String name, int modifier) throws SQLException {
    String type;
    if (modifier < 0) {
      type = Identifiers.quote(schema) + "." + Identifiers.quote(name);
    } else if (schema.equals("pg_catalog")) {
      type = column.getString("type_sql"); // Those with a modifier are spelt with keywords.
    } else {
      return null;
    }
    String collation = column.getString("collation_sql");
    return ColumnType.cast(type) + (collation == null ? "" : " COLLATE " + collation);
  }
}
