package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Recognises a lock that is taken for its own sake, and not on the way to changing a row. */
final class ExplicitLocks {
  private static final Set<String> BEFORE_SOURCE = Token.keys(", JOIN USING SELECT");

  private ExplicitLocks() {}

  static boolean in(Span statement, @Nullable Target target) {
    return statement.anywhere(i -> Keywords.startsLock(statement, i))
        || (target == null
            ? hasSetList(statement, ExplicitLocks::assignThemselves)
            : changesNothing(target));
  }

  /**
   * Beside a real change, {@code updated_at = updated_at} only keeps the server from setting it.
   */
  private static boolean changesNothing(Target target) {
    for (Map.Entry<String, Assignment> assignment : target.assignments().entrySet()) {
      boolean equalAlready =
          assignment.getValue().source() == Source.INSERTED_VALUE
              && target.conflictColumns().contains(assignment.getKey());
      if (!assignment.getValue().equals(Assignment.UNCHANGED) && !equalAlready) {
        return false;
      }
    }
    return !target.assignments().isEmpty();
  }

  private static boolean assignThemselves(List<Span> items, Span head) {
    return items.stream().allMatch(item -> assignsItself(item, head));
  }

  /**
   * Whether some SET list, even of a join or inside a WITH, passes a test of its items and of what
   * comes before them.
   */
  static boolean hasSetList(Span s, BiPredicate<List<Span>, Span> test) {
    for (int i = 0; i < s.size(); i = s.after(i)) {
      if (s.get(i).opens() && hasSetList(s.inside(i), test)) {
        return true;
      } else if (s.has(i, "SET") || s.has(i - 1, "KEY", "UPDATE")) {
        List<Span> items = new Cursor(s, i + 1).takeClause().items();
        if (!items.isEmpty() && test.test(items, s.slice(0, i))) {
          return true;
        }
      }
    }
    return false;
  }

  static boolean assignsItself(Span item, Span head) {
    int equals = item.find("=");
    List<Name> column = item.slice(0, equals).dottedName();
    List<Name> value = item.from(equals + 1).dottedName();
    if (column.isEmpty() || value.isEmpty() || !fromEnd(column, 1).equals(fromEnd(value, 1))) {
      return false;
    } else if (value.size() == 1) {
      return true;
    }
    String table = fromEnd(value, 2);
    return column.size() > 1 ? table.equals(fromEnd(column, 2)) : namesFirst(head, table);
  }

  /** Whether this is the name or the alias of the table that comes straight after the verb. */
  private static boolean namesFirst(Span head, String table) {
    Span first = head.slice(0, head.findAny(BEFORE_SOURCE));
    return first.contains(i -> first.get(i).isName() && first.get(i).name().folded().equals(table));
  }

  private static String fromEnd(List<Name> parts, int place) {
    return parts.get(parts.size() - place).folded();
  }
}
