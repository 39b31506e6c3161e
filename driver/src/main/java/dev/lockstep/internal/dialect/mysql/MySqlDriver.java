package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.Work;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The settings and the server status that Connector/J or MariaDB Connector/J holds. */
final class MySqlDriver {
  /** The drivers, each with the class that tells it from its maker's other one. */
  private enum Kind {
    CONNECTOR_J("com.mysql.cj.jdbc.JdbcConnection"),
    CONNECTOR_J_5("com.mysql.jdbc.MySQLConnection"),
    MARIADB("org.mariadb.jdbc.Connection"),
    MARIADB_2("org.mariadb.jdbc.MariaDbConnection"),
    UNREADABLE("");

    final String className;

    Kind(String className) {
      this.className = className;
    }
  }

  static final String PREPARES_ON_SERVER = "useServerPrepStmts";
  static final String EMULATES_PREPARES = "emulateUnsupportedPstmts";

  private static final int IN_TRANSACTION = 1;
  private static final int AUTOCOMMIT = 2;

  final VendorObject connection;

  private final Kind kind;

  private final boolean rewrites;
  private final boolean preparesOnServer;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  /** Goes by the driver's classes, since a wrapper may give its own name and version. */
  static MySqlDriver of(Connection connection, MySqlVersion server) {
    for (Kind kind : List.of(Kind.MARIADB, Kind.CONNECTOR_J, Kind.MARIADB_2, Kind.CONNECTOR_J_5)) {
      VendorObject vendor = VendorObject.unwrap(connection, kind.className);
      if (vendor.isPresent()) {
        return new MySqlDriver(kind, vendor, server);
      }
    }
    return new MySqlDriver(Kind.UNREADABLE, new VendorObject(null), server);
  }

  private MySqlDriver(Kind kind, VendorObject connection, MySqlVersion server) {
    this.kind = kind;
    this.connection = connection;
    rewrites = setting("rewriteBatchedStatements").orElse(false);
    preparesOnServer = setting(PREPARES_ON_SERVER).orElse(true);
    add(Trait.AUTOCOMMIT_HOLDS_UPSERTS, rewrites);
    add(Trait.COUNTS_CHANGED_ROWS, setting("useAffectedRows").orElse(true));
    add(Trait.PARAMETERS_KEEP_TYPES, !server.isMariaDb() && preparesOnServer);

    add(Trait.HOLDS_CALENDARS, kind == Kind.MARIADB);
    if (isConnectorJ()) {
      add(Trait.STATEMENTS_KEEP_SCHEMA, true);

      return;
    }
    VendorObject bulk = setting("useBulkStmts");
    boolean sendsBulk = server.isMariaDb() && bulk.orElse(false);
    add(Trait.STATEMENTS_KEEP_SCHEMA, preparesOnServer);
    // In autocommit the server still commits a bulk UPDATE or DELETE entry by entry.
    add(Trait.BULK_UPDATES, server.isMariaDb() && bulk.orElse(true));
    // By default INSERT IGNORE goes in bulk, though ON DUPLICATE KEY UPDATE does not.
    boolean bulkInserts = server.isMariaDb() && setting("useBulkStmtsForInserts").orElse(false);
    add(Trait.AUTOCOMMIT_HOLDS_INSERTS, sendsBulk || bulkInserts);
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /**
   * Whether an UPDATE batch is sure to give each entry's count, and its warnings are known. That is
   * not so in bulk, nor known of Connector/J 5.1 or MariaDB's driver 2.
   */
  boolean countsEachEntry(boolean prepared) {
    return (kind == Kind.CONNECTOR_J || kind == Kind.MARIADB)
        && !(prepared && has(Trait.BULK_UPDATES));
  }

  boolean preparesOnServer() {
    return preparesOnServer;
  }

  /** Whether a statement that the server will not prepare is silently prepared in the client. */
  boolean hidesFailedPrepares() {
    return isConnectorJ() && preparesOnServer && setting(EMULATES_PREPARES).orElse(false);
  }

  boolean allowsScripts() {
    return setting("allowMultiQueries").orElse(true);
  }

  boolean maySendBulk() {
    return has(Trait.BULK_UPDATES) || has(Trait.AUTOCOMMIT_HOLDS_INSERTS);
  }

  /** Whether a result's metadata may ask the server about a column. */
  boolean queriesForColumns() {
    return kind == Kind.CONNECTOR_J_5 && setting("useDynamicCharsetInfo").orElse(true);
  }

  /** Does the work with a setting of Connector/J's switched off, and switches it on again. */
  <T> T without(String setting, Work<T> work) throws SQLException {
    set(setting, false);
    try {
      return work.run();
    } finally {
      set(setting, true);
    }
  }

  /** Keeps a statement out of the driver's cache of those that the server has prepared. */
  String uncachedPrefix() {
    return kind == Kind.MARIADB && preparesOnServer ? "/*client prepare*/ " : "";
  }

  /** Connector/J sends a rewritten batch as text, and MariaDB's an uncached statement. */
  boolean encodesAsBatch() {
    return !preparesOnServer || (isConnectorJ() && !rewrites);
  }

  /** Whether Connector/J joins an UPDATE or DELETE batch of this size into one text. */
  boolean joins(int entries, boolean prepared) {
    return isConnectorJ() && rewrites && entries > (prepared ? 3 : 4);
  }

  /** Older releases also join a plain statement's texts, however few, if scripts are allowed. */
  boolean mayJoinTexts(int entries) {
    return joins(entries, false) || (isConnectorJ() && allowsScripts());
  }

  /** Connector/J keeps only the last result, unless it rewrites the batch. */
  int countsShown(int entries, boolean prepared) {
    return !isConnectorJ() || joins(entries, prepared) ? entries : 1;
  }

  /** Reads the status that came with the server's last answer; false if it cannot be read. */
  boolean isIdle(boolean autoCommit, boolean presumed) {
    switch (kind) {
      case CONNECTOR_J:
        // It zeroes the flags after an error, which looks like an idle session out of autocommit
        // even if the failed call left work behind.
        return (autoCommit || presumed)
            && isIdle(
                connection.call("getSession").call("getServerSession").call("getStatusFlags"),
                autoCommit);
      case CONNECTOR_J_5:
        return (autoCommit || presumed)
            && isIdle(connection.call("getIO").call("getServerStatus"), autoCommit);
      case MARIADB:
        return isIdle(connection.call("getContext").call("getServerStatus"), autoCommit);
      case MARIADB_2:
        VendorObject protocol = connection.call("getProtocol");
        return (autoCommit || presumed)
            && !protocol.call("inTransaction").orElse(true)
            && protocol.call("getAutocommit").orElse(!autoCommit) == autoCommit;
      default:
        return false;
    }
  }

  boolean streams(Statement statement) throws SQLException {
    int fetchSize = statement.getFetchSize();
    if (fetchSize == 0 || !isConnectorJ()) {
      return fetchSize != 0;
    }
    return statement.getResultSetType() == ResultSet.TYPE_FORWARD_ONLY
        && (fetchSize == Integer.MIN_VALUE || setting("useCursorFetch").orElse(true));
  }

  private static boolean isIdle(VendorObject status, boolean autoCommit) {
    int flags = status.orElse(IN_TRANSACTION);
    return (flags & IN_TRANSACTION) == 0 && ((flags & AUTOCOMMIT) != 0) == autoCommit;
  }

  private boolean isConnectorJ() {
    return kind == Kind.CONNECTOR_J || kind == Kind.CONNECTOR_J_5;
  }

  private VendorObject setting(String name) {
    switch (kind) {
      case CONNECTOR_J:
        return property(name).call("getValue");
      case CONNECTOR_J_5:
        return connection.call("get" + capitalised(name));
      case MARIADB_2:
        return connection.call("getProtocol").call("getOptions").field(name);
      default:
        return connection.call("getContext").call("getConf").call(name);
    }
  }

  private void set(String name, boolean value) {
    if (kind == Kind.CONNECTOR_J) {
      property(name).set("setValue", Object.class, value);
    } else {
      connection.set("set" + capitalised(name), boolean.class, value);
    }
  }

  private VendorObject property(String name) {
    return connection.call("getPropertySet").call("getBooleanProperty", name);
  }

  private static String capitalised(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  private void add(Trait trait, boolean holds) {
    if (holds) {
      traits.add(trait);
    }
  }
}
