package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one table that a statement writes or locks. Column names are unquoted, in lower case. */
public final class Target {
  /** A target in the making. */
  static final class Facts {
    final TableName table;
    final String fromSql;
    final String qualifier;
    @Nullable Condition where;
    boolean limited;
    boolean ignoresErrors;
    boolean replaces;
    int firstSlotAfterRows = -1;
    final Map<String, Assignment> assignments = new LinkedHashMap<>();
    List<String> insertColumns = List.of();
    final List<List<Assignment>> insertRows = new ArrayList<>();
    List<String> conflictColumns = List.of();

    Facts(TableName table, String fromSql, String qualifier) {
      this.table = table;
      this.fromSql = fromSql;
      this.qualifier = qualifier;
    }
  }

  private final Facts facts;

  Target(Facts facts) {
    this.facts = facts;
  }

  public TableName table() {
    return facts.table;
  }

  /** Returns {@code [ONLY] table [alias]}: what to put after FROM to run {@link #where}. */
  public String fromSql() {
    return facts.fromSql;
  }

  /** Returns the alias, or else the table, as written. */
  public String qualifier() {
    return facts.qualifier;
  }

  /** Returns the WHERE of an UPDATE, DELETE or SELECT. That of an upsert's update is not given. */
  public @Nullable Condition where() {
    return facts.where;
  }

  /** Returns whether it may stop short of the rows that it matches, or orders its writes. */
  public boolean limited() {
    return facts.limited;
  }

  /** Returns whether it has MySQL's IGNORE. */
  public boolean ignoresErrors() {
    return facts.ignoresErrors;
  }

  /** Returns the SET list of an UPDATE, or what an upsert does to a row that exists. */
  public Map<String, Assignment> assignments() {
    return Collections.unmodifiableMap(facts.assignments);
  }

  /** Returns the columns that an INSERT lists, if it lists any. */
  public List<String> insertColumns() {
    return Collections.unmodifiableList(facts.insertColumns);
  }

  /** Returns the values of each inserted row. */
  public List<List<Assignment>> insertRows() {
    return Collections.unmodifiableList(facts.insertRows);
  }

  /** Returns how many slots come before the end of an INSERT's rows; -1 for another statement. */
  public int firstSlotAfterRows() {
    return facts.firstSlotAfterRows;
  }

  /** Returns the columns by which an upsert says that it finds its row, if it names any. */
  public List<String> conflictColumns() {
    return Collections.unmodifiableList(facts.conflictColumns);
  }

  /** Returns whether it is a REPLACE, which deletes each row in its way. */
  public boolean replaces() {
    return facts.replaces;
  }
}
