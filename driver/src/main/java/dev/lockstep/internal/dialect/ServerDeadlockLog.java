package dev.lockstep.internal.dialect;

import dev.lockstep.internal.dialect.mysql.DefinitionClause;
import dev.lockstep.internal.dialect.mysql.MySqlDialect;
import dev.lockstep.internal.dialect.postgresql.PostgresDialect;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the server and the vendor's driver can tell about a deadlock that a connection has lost. */
public final class ServerDeadlockLog {
  /** Stands for the id of a session that its driver does not tell. */
  public static final long NO_SESSION = -1;

  private static final Pattern PROCESS_GRANT =
      Pattern.compile("GRANT [A-Z_ ,]*\\b(PROCESS|ALL PRIVILEGES)\\b[A-Z_ ,]* ON \\*\\.\\* ");

  /** How far down a chain of exceptions the server's own is looked for. */
  private static final int MAX_LINKS = 16;

  private final QueryRunner sql;
  private final Dialect dialect;
  private boolean unprivileged;

  public ServerDeadlockLog(QueryRunner sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  /** The id by which the server's account names this connection. Sends no query. */
  public long sessionId() {
    VendorObject id = new VendorObject(null);
    if (dialect instanceof PostgresDialect) {
      id = driver("org.postgresql.PGConnection").call("getBackendPID");
    } else if (dialect instanceof MySqlDialect) {
      id = driver("com.mysql.cj.jdbc.JdbcConnection").call("getSession").call("getThreadId");
      id = id.isPresent() ? id : driver("org.mariadb.jdbc.Connection").call("getThreadId");
      id =
          id.isPresent()
              ? id
              : driver("org.mariadb.jdbc.MariaDbConnection").call("getServerThreadId");
    }
    return id.isPresent() ? Long.parseLong(id.orElse("")) : NO_SESSION;
  }

  /**
   * InnoDB's status; null on another server or without the PROCESS privilege. The grants are read
   * first, because a refusal would replace the failed statement's warnings. Neither query opens a
   * table or starts a transaction.
   */
  public @Nullable String innoDbStatus() throws SQLException {
    if (!(dialect instanceof MySqlDialect) || unprivileged) {
      return null;
    }
    unprivileged =
        show("SHOW GRANTS", 1).stream()
            .noneMatch(grant -> PROCESS_GRANT.matcher(grant).lookingAt());
    return unprivileged ? null : String.join("\n", show("SHOW ENGINE INNODB STATUS", 3));
  }

  /** Whether the user was found to lack the PROCESS privilege. It is not looked for again. */
  public boolean unprivileged() {
    return unprivileged;
  }

  /** The detail and then the context of PostgreSQL's deadlock error; null if there is none. */
  public static @Nullable String postgresDetail(SQLException exception) {
    Throwable link = exception;
    for (int i = 0; link != null && i < MAX_LINKS; i++) {
      VendorObject error = new VendorObject(link).call("getServerErrorMessage");
      if (error.call("getSQLState").orElse("").equals("40P01")) {
        return error.call("getDetail").orElse("") + "\n" + error.call("getWhere").orElse("");
      }
      link = link.getCause();
    }
    return null;
  }

  /**
   * On MySQL and MariaDB, the child's columns that refer to the parent's primary key, in the key's
   * order. Empty unless exactly one foreign key leads there.
   */
  public List<String> foreignKey(String schema, String child, String parent) throws SQLException {
    List<List<String>> keys = new ArrayList<>();
    for (DefinitionClause item : definition(schema, parent)) {
      if (item.has("PRIMARY", "KEY")) {
        keys.add(columns(item));
      }
    }
    List<List<String>> references = new ArrayList<>();
    for (DefinitionClause item : definition(schema, child)) {
      DefinitionClause target = item.after("REFERENCES");
      if (Identifiers.unquote(target.get(0)).equals(parent)
          && DefinitionClause.isGroup(target.get(1))
          && keys.contains(columns(target))) {
        references.add(columns(item));
      }
    }
    return references.size() == 1 ? references.get(0) : List.of();
  }

  /** Not from information_schema, which on MySQL 8 would start the transaction's snapshot. */
  private List<DefinitionClause> definition(String schema, String table) throws SQLException {
    String name = Identifiers.backquote(schema) + "." + Identifiers.backquote(table);
    return DefinitionClause.of(String.join("", show("SHOW CREATE TABLE " + name, 2))).items();
  }

  private static List<String> columns(DefinitionClause key) {
    return key.items().stream()
        .map(column -> Identifiers.unquote(column.get(0)))
        .collect(Collectors.toList());
  }

  private VendorObject driver(String className) {
    return VendorObject.unwrap(sql.connection(), className);
  }

  private List<String> show(String text, int column) throws SQLException {
    return sql.show(text, row -> row.getString(column));
  }
}
