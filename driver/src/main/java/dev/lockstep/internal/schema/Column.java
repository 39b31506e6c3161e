package dev.lockstep.internal.schema;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** One column of a table. */
public final class Column {
  /** What makes a column matter to the order of writes. Where unsure, the mark is set. */
  public enum Mark {
    /**
     * Part of the primary key or of a unique index, its predicate or its expressions, or of an
     * exclusion constraint; or an input of a generated column that is.
     */
    UNIQUE,
    /** A foreign key refers to it, or to a generated column that it feeds. */
    REFERENCED,
    /** A foreign key of its own changes it when the parent row is changed or deleted. */
    FOLLOWS_PARENT,
    /** Part of an index, where a foreign key may refer to any index. */
    INDEXED,
    /** Computed from other columns. */
    GENERATED,
    /** Left out of an INSERT, it gets a value that is neither a constant nor the clock. */
    DRAWS_VALUE,
    /** Its default reads the last value that the session drew, as {@code currval} does. */
    READS_LAST_DRAW,
    /** Its default is a counter, a random value or the clock, and does nothing but give a value. */
    PINNABLE,
    /** Given zero or null, it draws a value as well: AUTO_INCREMENT and the like. */
    DRAWS_ON_ZERO,
    /** The server changes it on every update. */
    ON_UPDATE,
    /** Left out of an INSERT's implicit column list. */
    INVISIBLE
  }

  private final String name;
  private final String sql;
  private final ColumnType type;
  private final Set<Mark> marks;

  /** Describes a column; {@code sql} is its name, quoted. */
  public Column(String name, String sql, ColumnType type, Set<Mark> marks) {
    this.name = name.toLowerCase(Locale.ROOT);
    this.sql = sql;
    this.type = type;
    this.marks = Set.copyOf(marks);
  }

  /** The name in lower case, as a statement's shape gives it. */
  public String name() {
    return name;
  }

  public String sql() {
    return sql;
  }

  public ColumnType type() {
    return type;
  }

  public boolean is(Mark mark) {
    return marks.contains(mark);
  }

  /** This column with another type. */
  public Column as(ColumnType other) {
    return new Column(name, sql, other, marks);
  }

  /** This column with one more mark. */
  public Column with(Mark mark) {
    Set<Mark> more = EnumSet.of(mark);
    more.addAll(marks);
    return new Column(name, sql, type, more);
  }
}
