package dev.lockstep.internal.schema;

import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Target;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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
    /**
     * Storing a row runs code that may read other rows, in a check, a domain, a generated column or
     * an index.
     */
    RUNS_CODE,
    /** DDL by another process may have outdated these facts, and the server cannot say now. */
    UNVERIFIED,
    /** Row-level security applies to this user. */
    ROW_SECURITY,
    /** The user may not lock its rows with a SELECT. */
    CANNOT_LOCK,
    /** It keeps old versions of its rows. */
    HISTORY,
    /** A list of keys is not read in ascending order: it has partitions, or its key descends. */
    UNORDERED_RANGES,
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
  private final boolean distinctNames;

  /** Describes a table: its columns in order, and those of its primary key in the key's order. */
  public TableFacts(List<Column> columns, List<Column> key, Set<Mark> marks) {
    this(columns, key, marks, true);
  }

  private TableFacts(List<Column> columns, List<Column> key, Set<Mark> marks, boolean distinct) {
    columns.forEach(column -> this.columns.put(column.name(), column));
    // Statements are matched in lower case, which cannot tell "a" from "A".
    this.key = this.columns.size() == columns.size() ? List.copyOf(key) : List.of();
    this.marks = Set.copyOf(marks);
    distinctNames = distinct && this.columns.size() == columns.size();
  }

  /** Whether no two columns have the same name in lower case. If two do, only one is described. */
  public boolean hasDistinctNames() {
    return distinctNames;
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

  /** These facts with one more mark. */
  public TableFacts with(Mark mark) {
    if (is(mark)) {
      return this;
    }
    Set<Mark> more = EnumSet.of(mark);
    more.addAll(marks);
    return new TableFacts(List.copyOf(columns.values()), key, more, distinctNames);
  }

  /** These facts with foreign keys referring to the columns that pass the test. */
  public TableFacts withReferenced(Predicate<Column> test) {
    Predicate<Column> changes = column -> test.test(column) && !column.is(Column.Mark.REFERENCED);
    if (columns.values().stream().noneMatch(changes)) {
      return this;
    }
    Map<String, Column> marked = new LinkedHashMap<>(columns);
    marked.replaceAll((name, c) -> changes.test(c) ? c.with(Column.Mark.REFERENCED) : c);
    return new TableFacts(
        List.copyOf(marked.values()),
        key.stream().map(column -> marked.get(column.name())).collect(Collectors.toList()),
        marks,
        distinctNames);
  }

  /** Changes whenever a column, the key or a mark does. */
  public int fingerprint() {
    StringBuilder text = new StringBuilder(new TreeSet<>(marks).toString());
    for (Column column : columns.values()) {
      ColumnType type = column.type();
      text.append(
          Arrays.asList(
              column.sql(),
              key.indexOf(column),
              type.family(),
              type.length(),
              type.scale(),
              type.max()));
      Arrays.stream(Column.Mark.values()).filter(column::is).forEach(text::append);
    }
    return text.toString().hashCode();
  }

  /** Whether a foreign key that refers to the table could act on this write, or stop it. */
  public boolean incomingKeysMatterTo(Shape write) {
    Target target = write.target();
    if (target == null || write.kind() == Shape.Kind.DELETE || target.replaces()) {
      return true;
    }
    for (Map.Entry<String, Assignment> assignment : target.assignments().entrySet()) {
      Column column = column(assignment.getKey());
      boolean keepsKey =
          column != null
              && key.contains(column)
              && assignment.getValue().source() == Assignment.Source.INSERTED_VALUE;
      if (!keepsKey
          && (column == null
              || column.is(Column.Mark.INDEXED)
              || column.is(Column.Mark.REFERENCED))) {
        return true;
      }
    }
    return columns.values().stream()
        .anyMatch(c -> c.is(Column.Mark.ON_UPDATE) && c.is(Column.Mark.INDEXED));
  }
}
