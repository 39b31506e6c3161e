package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.FusedWrites;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.ValueKind;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Fused writes on InnoDB. */
final class MySqlFusedWrites implements FusedWrites {
  private static final int MAX_BYTES = 512 << 10;
  private static final String BY_KEY = " FORCE INDEX (PRIMARY)";

  private static final Set<String> EXACT =
      Set.of("tinyint", "smallint", "mediumint", "int", "bigint", "decimal");
  private static final Set<String> APPROXIMATE = Set.of("float", "double");
  private static final Set<String> TEXTS =
      Set.of("char", "varchar", "tinytext", "text", "mediumtext", "longtext");
  private static final Set<String> FROM_TEXT = Set.of("enum", "set", "json", "uuid");
  private static final Set<String> BINARIES =
      Set.of("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob");
  private static final Set<String> TEMPORALS = Set.of("date", "datetime", "timestamp", "time");

  private final MySqlDriver driver;
  private final MySqlVersion version;
  private final boolean prepared;
  private final int maxBytes;
  private final boolean unicode;

  /**
   * The hint that turns it off takes a tenth of a small batch's time, so it is sent only if needed.
   */
  private final boolean hypergraph;

  private MySqlFusedWrites(
      MySqlDriver driver,
      MySqlVersion version,
      boolean prepared,
      int maxPacket,
      boolean unicode,
      boolean hypergraph) {
    this.hypergraph = hypergraph;
    this.version = version;
    this.driver = driver;
    this.prepared = prepared;
    this.unicode = unicode;
    maxBytes = Math.min(MAX_BYTES, maxPacket / 2);
  }

  /** Asks the server; returns nothing if the session's settings rule fusing out. */
  static Optional<FusedWrites> read(
      QueryRunner sql, MySqlVersion version, MySqlDriver driver, boolean prepared)
      throws SQLException {
    // MySQL gives a server-prepared parameter its column's type, and text its own. So -1 for an
    // unsigned column is an error in one form and a large number in the other.
    boolean convertsOtherwise = prepared && !version.isMariaDb() && !driver.encodesAsBatch();
    if (!driver.countsEachEntry(prepared) || convertsOtherwise) {
      return Optional.empty();
    }
    Query query =
        new Query(
            "SELECT @@max_allowed_packet, @@collation_connection, @@sql_mode, "
                + version.keepsListsAsRanges()
                + ", @@optimizer_switch LIMIT 1");
    // With no backslash escapes, Connector/J sends some texts as bytes, which would spread.
    return sql.query(
            query,
            row ->
                row.getBoolean(4)
                        && MySqlSession.hasBackslashEscapes(row.getString(3))
                        && !row.getString(2).equals(PreparedWatches.MARK)
                    ? Optional.<FusedWrites>of(
                        new MySqlFusedWrites(
                            driver,
                            version,
                            prepared,
                            row.getInt(1),
                            row.getString(2).startsWith("utf8"),
                            row.getString(5).contains("hypergraph_optimizer=on")))
                    : Optional.<FusedWrites>empty())
        .get(0);
  }

  @Override
  public void appendKey(Query query, long key) {
    if (prepared) {
      query.append((statement, index) -> statement.setLong(index, key));
    } else {
      query.append(Long.toString(key));
    }
  }

  @Override
  public Query startUpdate(Target target) {
    return new Query(start("UPDATE") + target.fromSql() + BY_KEY);
  }

  /**
   * Left to itself, a DELETE scans and locks the whole of a small table. It takes no FORCE INDEX.
   */
  @Override
  public @Nullable Query startDelete(Target target) {
    List<Name> parts = target.table().parts();
    boolean aliased = !target.qualifier().equals(target.table().sql());
    String name = aliased ? target.qualifier() : parts.get(parts.size() - 1).sql();
    // Hints have keywords of their own, such as MERGE.
    String quoted = name.startsWith("`") || name.startsWith("\"") ? name : "`" + name + "`";
    return version.takesIndexHints() && !name.contains("*/")
        ? new Query(start("DELETE", "INDEX(" + quoted + " PRIMARY)") + "FROM " + target.fromSql())
        : null;
  }

  @Override
  public Query startJoinedDelete(Target target, Column key, long[] keys) {
    Query query = new Query(start("DELETE") + target.qualifier() + " FROM (");
    for (int i = 0; i < keys.length; i++) {
      query.append(i == 0 ? "SELECT CAST(" : " UNION ALL SELECT CAST(");
      appendKey(query, keys[i]);
      query.append(i == 0 ? " AS SIGNED) AS lockstep_key" : " AS SIGNED)");
    }
    query.append(") lockstep_keys STRAIGHT_JOIN " + target.fromSql() + BY_KEY);
    return query.append(" ON " + key.sql() + " = lockstep_key");
  }

  private String start(String verb, String... hints) {
    return (prepared ? driver.uncachedPrefix() : "")
        + verb
        + (hypergraph ? version.hints(hints) : MySqlVersion.comment(List.of(hints)))
        + " ";
  }

  @Override
  public int maxBytes() {
    return maxBytes;
  }

  @Override
  public int maxValues() {
    return prepared && driver.preparesOnServer() ? 12 : 24;
  }

  @Override
  public boolean encodesAsBatch() {
    return !prepared || driver.encodesAsBatch();
  }

  @Override
  public boolean keeps(ColumnType column, ValueKind kind) {
    String type = column.name();
    switch (kind) {
      case WHOLE:
        return isNumeric(column) || type.equals("bit");
      case DECIMAL:
        return isNumeric(column);
      case PLAIN_FLOAT:
        return encodesAsBatch() && isNumeric(column);
      case FLOAT:
        return encodesAsBatch() && APPROXIMATE.contains(type);
      case TEXT:
        return unicode
            && (TEXTS.contains(type) || FROM_TEXT.contains(type) || TEMPORALS.contains(type));
      case BYTES:
        return BINARIES.contains(type);
      case UUID:
        return encodesAsBatch() && (type.equals("uuid") || TEXTS.contains(type));
      case TIME:
        return type.equals("time");
      default:
        return TEMPORALS.contains(type) && !type.equals("time");
    }
  }

  @Override
  public boolean findsBy(ColumnType column, ValueKind kind) {
    boolean comparable =
        column.isText()
            || column.family() == ColumnType.Family.BINARY
            || column.family() == ColumnType.Family.UUID;
    return comparable && keeps(column, kind);
  }

  @Override
  public boolean triggersStopLaterStamps() {
    return version.isMariaDb();
  }

  @Override
  public boolean isNumeric(ColumnType column) {
    return EXACT.contains(column.name()) || APPROXIMATE.contains(column.name());
  }

  @Override
  public int countsShown(int entries) {
    return driver.countsShown(entries, prepared);
  }
}
