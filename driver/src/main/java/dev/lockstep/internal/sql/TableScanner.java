package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds each place where a statement names a table, and what it does to the table there. */
final class TableScanner {
  private static final Set<String> JOINS = Token.keys(", JOIN STRAIGHT_JOIN APPLY");
  private static final Set<String> DELTAS = Token.keys("FINAL NEW OLD");
  private static final Set<String> INSERTS = Token.keys("INSERT REPLACE MERGE");

  /** An alias that looked like one of these would hide the tables after it. */
  private static final Set<String> POSSIBLE_ALIASES =
      Token.keys("RETURNING RETURN OFFSET EXCEPT INTERSECT MINUS WINDOW QUALIFY");

  /** One place where a table is named. */
  static final class Mention {
    final TableName table;
    boolean written;
    boolean locked;

    Mention(TableName table) {
      this.table = table;
    }
  }

  /** The names of the common table expressions in sight. */
  private static final class Scope {
    final @Nullable Scope outer;
    final Set<String> names = new HashSet<>();

    Scope(@Nullable Scope outer) {
      this.outer = outer;
    }

    boolean has(String name) {
      return names.contains(name) || (outer != null && outer.has(name));
    }
  }

  private final List<Mention> mentions = new ArrayList<>();
  private boolean joined;
  boolean noWait;
  boolean skipsLocked;

  /** The positions of names that a list of columns may follow: they call no function. */
  final BitSet declaredNames = new BitSet();

  /** Returns whether all of the statement was read. If not, what was found so far is kept. */
  boolean scan(Span statement) {
    try {
      level(statement, new Scope(null), false);
      return true;
    } catch (Unreadable e) {
      return false;
    }
  }

  /** Returns each table that is named, once. */
  List<TableName> tables() {
    return tables(true, true);
  }

  List<TableName> written() {
    return tables(false, false);
  }

  /** Returns those that are written, or read with a lock. */
  List<TableName> locked() {
    return tables(false, true);
  }

  private List<TableName> tables(boolean withRead, boolean withLocked) {
    Set<TableName> tables = new LinkedHashSet<>();
    for (Mention mention : mentions) {
      if (mention.written || withRead || (withLocked && mention.locked)) {
        tables.add(mention.table);
      }
    }
    return List.copyOf(tables);
  }

  boolean readsOtherRows() {
    return joined || mentions.size() > 1;
  }

  /** Returns whether {@code FINAL TABLE (write)} starts here. */
  static boolean startsDeltaTable(Span s, int i) {
    return s.get(i).in(DELTAS) && s.has(i + 1, "TABLE", "(");
  }

  /**
   * Reads a statement or the inside of a bracket, and returns the tables that its rows come from:
   * those of its FROM, but not those of subqueries elsewhere in it.
   */
  private List<Mention> level(Span span, Scope outer, boolean startsWithTable) {
    Scope scope = span.has(0, "WITH") ? new Scope(outer) : outer;
    Span s = span.has(0, "WITH") ? commonTables(span, scope) : span;
    return new Level(s, scope, startsWithTable && !span.startsQuery()).read();
  }

  /** Reads a WITH list into a scope, and returns what follows it. */
  private Span commonTables(Span s, Scope scope) {
    Cursor cursor = new Cursor(s, 1);
    boolean recursive = cursor.accept("RECURSIVE");
    List<Span> recursiveBodies = new ArrayList<>();
    do {
      declaredNames.set(cursor.rest().offset());
      Name name = cursor.name();
      if (cursor.peek().is("(")) {
        cursor.skip();
      }
      cursor.expect("AS");
      cursor.skipAll(Set.of("NOT", "MATERIALIZED"));
      if (recursive) {
        recursiveBodies.add(cursor.group());
      } else {
        level(cursor.group(), scope, false);
      }
      scope.names.add(name.canonical(s.syntax()));
    } while (cursor.accept(","));
    recursiveBodies.forEach(body -> level(body, scope, false));
    return cursor.rest();
  }

  /** The walk along one level of brackets. */
  private final class Level {
    private final Span s;
    private final Scope scope;
    private final List<Mention> sources = new ArrayList<>();

    /** Whether FROM starts a clause here, as it does not in {@code EXTRACT(YEAR FROM d)}. */
    private boolean isStatement;

    private boolean inTableList;
    private boolean expectsTable;
    private boolean writing;
    private boolean locking;

    Level(Span s, Scope scope, boolean startsWithTable) {
      this.s = s;
      this.scope = scope;
      this.inTableList = startsWithTable;
      this.expectsTable = startsWithTable;
    }

    List<Mention> read() {
      for (int i = verb(); i < s.size(); ) {
        i = expectsTable ? table(i) : step(i);
      }
      Unreadable.when(expectsTable, "expected a table");
      for (Mention mention : sources) {
        mention.locked |= locking;
      }
      return sources;
    }

    /** Reads the start of a write, if this is one, and returns the position after that. */
    private int verb() {
      boolean inserts = s.get(0).in(INSERTS) && (s.offset() == 0 || s.has(1, "INTO"));
      if (!inserts && !s.has(0, "UPDATE") && !s.has(0, "DELETE")) {
        return 0;
      }
      isStatement = true;
      Cursor cursor = new Cursor(s, 1);
      Targets.skipModifiers(cursor);
      if (inserts) {
        return insertedTable(cursor);
      }
      int at = cursor.at;
      writing = true;
      inTableList = true;
      expectsTable = true;
      if (s.has(0, "DELETE") && s.contains("FROM")) {

        int using = s.find("USING");
        boolean aliased =
            s.follows(Rule.DELETE_USING_TARGETS) && s.has(at, "FROM") && using < s.size();
        int from = s.find("FROM");
        return aliased ? using + 1 : Keywords.isFrom(s, from) ? from + 1 : at;
      }
      return at;
    }

    private int insertedTable(Cursor cursor) {
      cursor.accept("INTO");
      if (s.follows(Rule.ONLY_BEFORE_TABLE)) {
        cursor.accept("ONLY");
      }
      Unreadable.when(
          s.follows(Rule.MULTI_TABLE_INSERT) && (cursor.accept("ALL") || cursor.accept("FIRST")),
          "an insert into several tables");
      mention(cursor.tableName()).written = true;
      declaredNames.set(cursor.rest().offset() - 1);
      return cursor.at;
    }

    private Mention mention(TableName table) {
      Mention mention = new Mention(table);
      mentions.add(mention);
      return mention;
    }

    private int step(int i) {
      Token token = s.get(i);
      if (token.opens()) {
        List<Mention> inner = level(s.inside(i), scope, false);
        if (i == 0) {
          sources.addAll(inner);
        }
      } else if (token.is("SELECT")) {
        isStatement = true;
        endTableList();
      } else if (token.is("TABLE") && !s.has(i + 1, "(")) {
        expectsTable = true;
      } else if (token.is("WITH") && !inTableList && startsCommonTables(i)) {
        sources.addAll(level(s.from(i), scope, false));
        return s.size();
      } else if ((isStatement && Keywords.isFrom(s, i)) || (token.is("USING") && isUsingClause())) {
        startSources();
      } else if (inTableList && token.in(JOINS) && !s.has(i - 1, "FOR")) {
        joined = true;
        expectsTable = true;
      } else if ((token.is("SET") && writing) || endsTableList(i)) {
        endTableList();
      } else if (inTableList && token.isName() && s.has(i - 1, "ORDINALITY")) {
        declaredNames.set(s.offset() + i);
      }
      locking |= Keywords.startsLock(s, i);
      noWait |= locking && token.is("NOWAIT");
      skipsLocked |= locking && s.has(i, "SKIP", "LOCKED");
      return s.after(i);
    }

    /** A WITH list may also come in the middle of an INSERT. */
    private boolean startsCommonTables(int i) {
      return s.has(i + 1, "RECURSIVE")
          || s.has(i + 2, "AS")
          || (s.has(i + 2, "(") && s.has(s.after(i + 2), "AS"));
    }

    /** Tells the USING of a DELETE or MERGE from that of a join. */
    private boolean isUsingClause() {
      return s.has(0, "MERGE")
          ? !inTableList
          : s.has(0, "DELETE") && writing && s.follows(Rule.DELETE_USING_SOURCES);
    }

    private boolean endsTableList(int i) {
      if (s.get(i).in(POSSIBLE_ALIASES)) {
        boolean canReturn =
            s.follows(Rule.RESERVED_CLAUSE_WORDS)
                || (s.has(0, "DELETE", "FROM") && !s.contains("USING"));
        return (s.has(i, "WINDOW") && s.has(i + 2, "AS")) || (s.has(i, "RETURNING") && canReturn);
      }
      return Keywords.startsClause(s, i);
    }

    private void startSources() {
      boolean joinsToWrite = s.has(0, "UPDATE") || s.has(0, "DELETE");
      joined |= joinsToWrite;
      writing = joinsToWrite && s.follows(Rule.WRITES_ALIAS_OF_SOURCE);
      inTableList = true;
      expectsTable = true;
    }

    private void endTableList() {
      inTableList = false;
      writing = false;
    }

    /** Reads one item of a table list, and returns the position after it. */
    private int table(int i) {
      Token token = s.get(i);
      if ((token.is("LATERAL") && (s.has(i + 1, "(") || s.follows(Rule.LATERAL_FUNCTIONS)))
          || (token.is("ONLY") && s.follows(Rule.ONLY_BEFORE_TABLE))) {
        return i + 1;
      }
      Unreadable.when(token.is("FROM") || token.is("SELECT"), "a keyword used as a label");
      expectsTable = false;
      if (token.is("VALUES")) {
        return i + 1;
      }
      int end;
      if (startsDeltaTable(s, i)) {
        level(s.inside(i + 2), scope, false);
        end = s.after(i + 2);
      } else if (token.is("(")) {
        level(s.inside(i), scope, true).forEach(this::addSource);
        end = s.after(i);
      } else {
        end = namedTable(i);
      }
      if (s.get(end).isName()) {
        declaredNames.set(s.offset() + end);
      }
      return end;
    }

    private int namedTable(int i) {
      Cursor cursor = new Cursor(s, i);
      TableName table = cursor.tableName();
      boolean bare = table.parts().size() == 1;
      if (cursor.peek().is("(")) {
        level(cursor.group(), scope, false);
      } else if (writing || !(bare && isNoTable(table.parts().get(0)))) {
        addSource(mention(table));
      }
      return cursor.at;
    }

    private boolean isNoTable(Name name) {
      boolean dual = !s.follows(Rule.NO_DUAL) && !name.quoted() && name.folded().equals("dual");

      return dual || (!s.follows(Rule.TABLES_HIDE_CTES) && scope.has(name.canonical(s.syntax())));
    }

    private void addSource(Mention mention) {
      mention.written |= writing;
      sources.add(mention);
    }
  }
}
