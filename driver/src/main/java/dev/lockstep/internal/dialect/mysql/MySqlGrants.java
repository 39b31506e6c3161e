package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.TableId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The privileges that decide how much of the catalog the user is shown. They come from SHOW GRANTS,
 * which unlike the privilege tables covers active roles and partial revokes.
 */
final class MySqlGrants {
  private static final int NO_SUCH_GRANT = 1141;
  private static final int GRANT_TABLES_SKIPPED = 1290;

  private static final String NAME = "(`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\"|[^.\\s]+)";
  private static final Pattern LINE =
      Pattern.compile("(GRANT|REVOKE) (.+?) ON " + NAME + "\\." + NAME + " (?:TO|FROM) ");

  /** A privilege on some columns only, which shows nothing of the rest of the table. */
  private static final Pattern ON_COLUMNS = Pattern.compile("[A-Z]+ \\([^)]*\\)");

  private final Set<String> global = new HashSet<>();
  private final List<Grant> scoped = new ArrayList<>();
  private final Set<String> revokedSchemas = new HashSet<>();

  static MySqlGrants read(QueryRunner sql) throws SQLException {
    try {
      return new MySqlGrants(sql.query(new Query("SHOW GRANTS"), row -> row.getString(1)));
    } catch (SQLException e) {
      if (e.getErrorCode() == GRANT_TABLES_SKIPPED) {
        return new MySqlGrants(List.of("GRANT ALL PRIVILEGES ON *.* TO anyone"));
      }
      if (e.getErrorCode() == NO_SUCH_GRANT) {
        return new MySqlGrants(List.of());
      }
      throw e;
    }
  }

  MySqlGrants(List<String> lines) {
    for (String line : lines) {
      Matcher parts = LINE.matcher(line);
      if (!parts.lookingAt()) {
        continue;
      }
      List<String> privileges =
          List.of(ON_COLUMNS.matcher(parts.group(2)).replaceAll("").split(", ?"));
      if (parts.group(1).equals("REVOKE")) {
        revokedSchemas.add(Identifiers.unquote(parts.group(3)));
      } else if (parts.group(3).equals("*")) {
        global.addAll(privileges);
      } else {
        String table = parts.group(4).equals("*") ? null : Identifiers.unquote(parts.group(4));
        scoped.add(new Grant(Identifiers.unquote(parts.group(3)), table, privileges));
      }
    }
  }

  /** Whether the user has a grant on every table of the server that shows its foreign keys. */
  boolean seesEveryForeignKey() {
    return revokedSchemas.isEmpty() && includes(global, "INSERT", "UPDATE", "REFERENCES");
  }

  /** Whether the user may read InnoDB's own tables and status. */
  boolean hasProcess() {
    return includes(global, "PROCESS");
  }

  /** Whether the user has one of these privileges on every table of the schema. */
  boolean onSchema(String schema, String... wanted) {
    if (!revokedSchemas.contains(schema) && includes(global, wanted)) {
      return true;
    }
    // Of several patterns that match, the server applies only one. Roles may repeat a pattern.
    Map<String, Boolean> byPattern = new HashMap<>();
    for (Grant grant : scoped) {
      if (grant.table == null && like(grant.schema).matcher(schema).matches()) {
        byPattern.merge(grant.schema, includes(grant.privileges, wanted), Boolean::logicalOr);
      }
    }
    return !byPattern.isEmpty() && !byPattern.containsValue(false);
  }

  /** Whether the user has one of these privileges on the whole table. */
  boolean onTable(TableId table, String... wanted) {
    return onSchema(table.schema(), wanted)
        || scoped.stream()
            .filter(
                grant -> table.schema().equals(grant.schema) && table.name().equals(grant.table))
            .anyMatch(grant -> includes(grant.privileges, wanted));
  }

  private static boolean includes(Collection<String> privileges, String... wanted) {
    return privileges.contains("ALL PRIVILEGES")
        || Arrays.stream(wanted).anyMatch(privileges::contains);
  }

  private static Pattern like(String pattern) {
    StringBuilder regex = new StringBuilder();
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      if (c == '%' || c == '_') {
        regex.append(c == '%' ? ".*" : ".");
      } else {
        char literal = c == '\\' && i + 1 < pattern.length() ? pattern.charAt(++i) : c;
        regex.append(Pattern.quote(String.valueOf(literal)));
      }
    }
    return Pattern.compile(regex.toString());
  }

  /** A grant on one table, or with no table, on the schemas that match a pattern. */
  private static final class Grant {
    final String schema;
    final @Nullable String table;
    final List<String> privileges;

    Grant(String schema, @Nullable String table, List<String> privileges) {
      this.schema = schema;
      this.table = table;
      this.privileges = privileges;
    }
  }
}
