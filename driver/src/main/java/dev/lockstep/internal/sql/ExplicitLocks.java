package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recognises a lock that is taken for its own sake, and not on the way to changing a row. */
final class ExplicitLocks {
  private ExplicitLocks() {}

  static boolean in(Span statement, @Nullable Target target) {
    for (int i = 0; i < statement.size(); i++) {
      if (Keywords.startsLock(statement, i)) {
        return true;
      }
    }
    return target == null ? hasIdleSetList(statement) : changesNothing(target);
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

  /** For a write that has no target: one with a join, or inside a WITH. */
  private static boolean hasIdleSetList(Span s) {
    for (int i = 0; i < s.size(); i = s.after(i)) {
      if (s.get(i).opens() && hasIdleSetList(s.inside(i))) {
        return true;
      } else if (s.has(i, "SET") || s.has(i - 1, "KEY", "UPDATE")) {
        Span rest = s.from(i + 1);
        List<Span> items = rest.slice(0, Keywords.nextClause(rest)).items();
        Span head = s.slice(0, i);
        if (!items.isEmpty() && items.stream().allMatch(item -> assignsItself(item, head))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean assignsItself(Span item, Span head) {
    int equals = item.find("=");
    List<Name> column = TableReference.dottedName(item.slice(0, equals));
    List<Name> value = TableReference.dottedName(item.from(equals + 1));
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
    for (int i = 0; i < head.size() && !startsSource(head.get(i)); i = head.after(i)) {
      if (head.get(i).isName() && head.get(i).name().folded().equals(table)) {
        return true;
      }
    }
    return false;
  }

  private static boolean startsSource(Token token) {
    return token.is(",") || token.is("JOIN") || token.is("USING") || token.is("SELECT");
  }

  private static String fromEnd(List<Name> parts, int place) {
    return parts.get(parts.size() - place).folded();
  }
}
