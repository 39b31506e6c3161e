package dev.lockstep.internal.config;

import static java.util.stream.Collectors.toUnmodifiableList;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table whose row is locked before a child table's rows. */
public final class Parent {
  static final String NONE = "none";

  private static final Pattern SYNTAX =
      Pattern.compile("(" + TableKey.QUALIFIED + ")\\s*\\(([^()]+)\\)");
  private static final Pattern COLUMN = Pattern.compile(TableKey.IDENTIFIER);

  private final String table;
  private final List<String> columns;
  private final String key;

  private Parent(String table, List<String> columns, String key) {
    this.table = table;
    this.columns = columns;
    this.key = key;
  }

  static boolean isValid(String text) {
    return text.equalsIgnoreCase(NONE) || parse(text, "") != null;
  }

  /** Null if the text names no parent. */
  static @Nullable Parent parse(String text, String key) {
    Matcher syntax = SYNTAX.matcher(text);
    if (!syntax.matches()) {
      return null;
    }
    List<String> columns =
        Arrays.stream(syntax.group(2).toLowerCase(Locale.ROOT).split(",", -1))
            .map(String::strip)
            .collect(toUnmodifiableList());
    boolean valid =
        columns.stream().allMatch(COLUMN.asMatchPredicate())
            && Set.copyOf(columns).size() == columns.size();
    return valid ? new Parent(syntax.group(1), columns, key) : null;
  }

  /** As written; may be {@code schema.table}. */
  public String table() {
    return table;
  }

  /** The parent's name without its schema, in lower case. */
  public String simpleName() {
    return table.substring(table.indexOf('.') + 1).toLowerCase(Locale.ROOT);
  }

  /** The child's columns, in lower case, in the order of the parent's primary key. */
  public List<String> columns() {
    return columns;
  }

  /** The full key of the setting that named this parent, for messages. */
  public String key() {
    return key;
  }

  @Override
  public String toString() {
    return table + "(" + String.join(", ", columns) + ")";
  }
}
