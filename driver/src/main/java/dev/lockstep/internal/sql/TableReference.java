package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The target table with its alias: it says which names are that table's columns. */
final class TableReference {
  private static final Set<String> NOT_ALIASES =
      Token.keys(
          "SET WHERE USING FROM ON JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ORDER GROUP HAVING LIMIT OFFSET FETCH FOR LOCK UNION RETURNING RETURN INTO PARTITION USE FORCE IGNORE");

  /** Words that are a value on their own, even where a column has that name. */
  private static final Set<String> VALUE_WORDS =
      Token.keys(
          "NULL TRUE FALSE DEFAULT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER CURRENT_ROLE LOCALTIME LOCALTIMESTAMP");

  private static final Map<Flavor, Set<String>> MORE_VALUE_WORDS =
      Map.of(
          Flavor.MYSQL, Token.keys("UTC_DATE UTC_TIME UTC_TIMESTAMP SYSDATE ROWNUM"),
          Flavor.POSTGRESQL,
              Token.keys("USER SESSION_USER SYSTEM_USER CURRENT_SCHEMA CURRENT_CATALOG"),
          Flavor.H2,
              Token.keys(
                  "USER SESSION_USER SYSTEM_USER CURRENT_SCHEMA CURRENT_CATALOG CURRENT_PATH UNKNOWN ROWNUM SYSDATE SYSTIMESTAMP"),
          Flavor.DAMENG, Token.keys("USER UID LEVEL ROWNUM SYSDATE SYSTIMESTAMP"));

  final TableName table;
  private final @Nullable Name alias;
  private final Span span;

  private TableReference(TableName table, @Nullable Name alias, Span span) {
    this.table = table;
    this.alias = alias;
    this.span = span;
  }

  /** Reads {@code [ONLY] table [[AS] alias]}. After INSERT, an alias needs its AS. */
  static TableReference read(Cursor cursor, boolean aliasNeedsAs) {
    Span start = cursor.rest();
    if (start.flavor() == Flavor.POSTGRESQL) {
      cursor.accept("ONLY");
    }
    TableName table = cursor.tableName();
    boolean aliased = cursor.accept("AS") || (!aliasNeedsAs && isAlias(cursor.peek()));
    Name alias = aliased ? cursor.name() : null;
    return new TableReference(
        table, alias, start.slice(0, cursor.rest().offset() - start.offset()));
  }

  static boolean isAlias(Token token) {
    return token.isName() && !token.in(NOT_ALIASES);
  }

  Target.Facts newTarget() {
    return new Target.Facts(table, span.toString(), alias == null ? table.sql() : alias.sql());
  }

  boolean isCalled(Name name) {
    Name own = alias == null ? table.parts().get(table.parts().size() - 1) : alias;
    return own.folded().equals(name.folded());
  }

  /** Returns the column of this table that the whole span is, if it is one. */
  @Nullable String column(Span span) {
    List<Name> parts = dottedName(span);
    int last = parts.size() - 1;
    return last == 0 || (last > 0 && isCalled(parts.get(last - 1)))
        ? parts.get(last).folded()
        : null;
  }

  /** Returns the parts of the name that the whole span is, or none if it is anything else. */
  static List<Name> dottedName(Span span) {
    Span s = span.unwrapped();
    if (s.size() % 2 == 0
        || s.get(0).in(VALUE_WORDS)
        || s.get(0).in(MORE_VALUE_WORDS.getOrDefault(s.flavor(), Set.of()))) {
      return List.of();
    }
    List<Name> parts = new ArrayList<>();
    for (int i = 0; i < s.size(); i += 2) {
      if (!s.get(i).isName() || (i > 0 && !s.has(i - 1, "."))) {
        return List.of();
      }
      parts.add(s.get(i).name());
    }
    return parts;
  }
}
