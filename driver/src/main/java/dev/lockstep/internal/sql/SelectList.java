package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where the columns of a plain query come from, if it reads only tables by name. Immutable. */
public final class SelectList {
  private static final Set<String> COMBINERS =
      Token.keys("UNION EXCEPT INTERSECT MINUS CONNECT INTO");
  private static final Set<String> MERGERS = Token.keys("DISTINCT DISTINCTROW UNIQUE GROUP HAVING");
  private static final Set<String> ORDERS = Token.keys("ORDER LIMIT FETCH OFFSET OVER TOP");

  /** Any other function may return several rows, in an order that means something. */
  private static final Set<String> SCALARS =
      Token.keys("COUNT SUM MIN MAX AVG COALESCE NULLIF CAST LOWER UPPER ROUND ABS CONCAT");

  private static final Set<String> POSTFIX_TESTS = Token.keys("ISNULL NOTNULL");

  /** One item of the list. */
  public static final class Item {
    /** The tables that it may be of; none if it is an expression. */
    public final List<TableName> tables;

    /** The column's own name, whatever its alias; null for all of the tables' columns. */
    public final @Nullable String column;

    private Item(List<TableName> tables, @Nullable String column) {
      this.tables = tables;
      this.column = column;
    }
  }

  static final SelectList UNKNOWN = new SelectList(List.of(), false);

  /** Empty unless each row of the result stands for rows of the tables. */
  public final List<Item> items;

  /** Whether nothing in the text asks for an order, or depends on one. */
  public final boolean unordered;

  private SelectList(List<Item> items, boolean unordered) {
    this.items = items;
    this.unordered = unordered;
  }

  static SelectList of(Span query) {
    int from = query.find(i -> Keywords.isFrom(query, i));
    if (!query.has(0, "SELECT") || query.findAny(COMBINERS) < query.size()) {
      return UNKNOWN;
    }
    List<Target> sources;
    try {
      sources = sources(new Cursor(query, from + 1).takeClause());
    } catch (Unreadable e) {
      return UNKNOWN;
    }
    Span list = query.slice(1, from);
    List<Item> items = new ArrayList<>();
    if (query.findAny(MERGERS) == query.size()) {
      list.items().forEach(item -> items.add(item(item, sources)));
    }
    boolean unordered =
        !query.anywhere(i -> query.get(i).in(ORDERS))
            && !list.anywhere(
                i -> list.get(i).isName() && list.has(i + 1, "(") && !list.get(i).in(SCALARS));
    return new SelectList(items, unordered);
  }

  private static List<Target> sources(Span from) {
    List<Target> sources = new ArrayList<>();
    Span rest = from;
    do {
      Cursor cursor = new Cursor(rest, 0);
      sources.add(new Target(cursor, false));
      // A function, or a list that renames the columns.
      Unreadable.when(cursor.peek().is("(") || rest.has(0, "LATERAL"), "not a table");
      rest = rest.from(rest.findAny(Set.of(",", "JOIN", "STRAIGHT_JOIN")) + 1);
    } while (!rest.isEmpty());
    return sources;
  }

  private static Item item(Span item, List<Target> sources) {
    int last = item.size() - 1;
    if (last == 0 && item.has(0, "*")) {
      return new Item(called(null, sources), null);
    } else if (item.has(last - 1, ".", "*") && !item.slice(0, last - 1).dottedName().isEmpty()) {
      return new Item(called(item.get(last - 2).name(), sources), null);
    }
    boolean aliased =
        last > 0
            && item.get(last).isName()
            && !item.get(last).in(POSTFIX_TESTS)
            && !item.has(last - 1, ".");
    List<Name> parts =
        (aliased ? item.slice(0, item.has(last - 1, "AS") ? last - 1 : last) : item).dottedName();
    if (parts.isEmpty()) {
      return new Item(List.of(), "");
    }
    return new Item(
        called(parts.size() == 1 ? null : parts.get(parts.size() - 2), sources),
        parts.get(parts.size() - 1).folded());
  }

  private static List<TableName> called(@Nullable Name name, List<Target> sources) {
    return sources.stream()
        .filter(source -> name == null || source.isCalled(name))
        .map(Target::table)
        .collect(Collectors.toList());
  }
}
