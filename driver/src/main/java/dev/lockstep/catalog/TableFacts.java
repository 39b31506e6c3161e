package dev.lockstep.catalog;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the catalog says of a table. */
public final class TableFacts {
  /** What makes a table matter to the order of writes. Where unsure, the mark is set. */
  public enum Mark {
    /** A rollback does not undo writes to it, or it is temporary or foreign. */
    NOT_TRANSACTIONAL,
    /** A view, or a table whose key does not identify one row, as with inheritance. */
    VIEW,
    /** It or a partition has triggers or rules, or the user cannot see whether it has. */
    TRIGGERS,
    /** Row-level security applies to this user. */
    ROW_SECURITY,
    /** The user may not lock its rows with a SELECT. */
    CANNOT_LOCK,
    /** It keeps old versions of its rows. */
    HISTORY,
    /** It has a unique index or an exclusion constraint besides the primary key. */
    SECOND_UNIQUE,
    /** A foreign key leads from it to itself. */
    SELF_REFERENCE,
    /** Deleting a row changes other rows, through a foreign key's action. */
    CASCADES
  }

  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final List<Column> key;
  private final Set<Mark> marks;

  /** Describes a table: its columns in order, and those of its primary key in the key's order. */
  public TableFacts(List<Column> columns, List<Column> key, Set<Mark> marks) {
    columns.forEach(column -> this.columns.put(column.name(), column));
    // Statements are matched in lower case, which cannot tell "a" from "A".
    this.key = this.columns.size() == columns.size() ? List.copyOf(key) : List.of();
    this.marks = Set.copyOf(marks);
  }

  public Iterable<Column> columns() {
    return columns.values();
  }

  public @Nullable Column column(String name) {
    return columns.get(name);
  }

  /** The primary key; empty if there is none that Lockstep can use. */
  public List<Column> key() {
    return key;
  }

  public boolean is(Mark mark) {
    return marks.contains(mark);
  }
}
