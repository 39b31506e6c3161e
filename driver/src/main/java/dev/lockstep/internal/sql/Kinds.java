package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Shape.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells the kind of a statement from its keywords alone. */
final class Kinds {
  private static final Set<String> VERBS =
      Token.keys("SELECT VALUES TABLE INSERT REPLACE MERGE UPDATE DELETE (");
  private static final Set<String> BLOCK_OPENERS =
      Token.keys("DECLARE IF CASE LOOP WHILE REPEAT FOR <<");
  private static final Set<String> ROUTINES =
      Token.keys("PROCEDURE FUNCTION TRIGGER EVENT PACKAGE BODY CLASS");
  private static final Set<String> BODY_WORDS =
      Token.keys("BEGIN IF CASE LOOP WHILE REPEAT DO PACKAGE");
  private static final Set<String> CREATE_MODIFIERS =
      Token.keys("OR REPLACE GLOBAL LOCAL CACHED MEMORY");
  private static final Set<String> TEMPORARY = Token.keys("TEMP TEMPORARY");

  /** The verbs that settle the kind whatever follows them. */
  private static final Map<String, Kind> PLAIN_VERBS = new HashMap<>();

  static {
    Map.of(
            Kind.UPSERT,
            "REPLACE MERGE",
            Kind.UPDATE,
            "UPDATE",
            Kind.DELETE,
            "DELETE",
            Kind.DDL,
            "TRUNCATE RENAME COMMENT GRANT REVOKE",
            Kind.TRANSACTION_CONTROL,
            "COMMIT ROLLBACK SAVEPOINT RELEASE END ABORT XA",
            Kind.SESSION,
            "RESET DISCARD",
            Kind.USE,
            "USE",
            Kind.SHOW,
            "SHOW",
            Kind.CALL,
            "CALL")
        .forEach((kind, verbs) -> Token.keys(verbs).forEach(verb -> PLAIN_VERBS.put(verb, kind)));
  }

  private Kinds() {}

  static Kind of(Span statement) {

    Kind kind = byVerb(withoutCtes(statement));
    if (!statement.mentions(";")) {
      return kind;
    }
    // A block takes the rest of the text with it, and anything may follow its END.
    int last = statement.size() - (statement.has(statement.size() - 1, ";") ? 2 : 1);
    boolean endsThere =
        statement.has(last, "END") || statement.has(last - 1, "END") || statement.find(";") > last;
    return kind == Kind.DDL && endsThere ? kind : Kind.UNKNOWN;
  }

  /** Returns whether a semicolon after these tokens may be inside a routine or a block. */
  static boolean opensBlock(List<Token> tokens, Syntax syntax) {
    Token first = tokens.get(0);
    Token second = tokens.size() > 1 ? tokens.get(1) : Token.NONE;
    if (syntax.has(Rule.NO_BLOCKS)) {
      return false;
    }
    boolean declares = syntax.has(Rule.DECLARATIONS_BEFORE_BEGIN);
    boolean onlyAtomic = syntax.has(Rule.ONLY_ATOMIC_BLOCKS);
    if (first.is("CREATE") || first.is("ALTER") || (first.is("WITH") && declares)) {
      Set<String> bodyWords = onlyAtomic ? Set.of("ATOMIC") : BODY_WORDS;
      return !second.is("TABLE")
          && tokens.stream().anyMatch(token -> token.in(ROUTINES))
          && (declares || tokens.stream().anyMatch(token -> token.in(bodyWords)));
    } else if (onlyAtomic) {
      return false;
    }
    return first.is("BEGIN")
        ? tokens.size() > 1 && !second.is("WORK")
        : first.in(BLOCK_OPENERS) || second.is(":");
  }

  /** Returns the statement from its main verb on. */
  private static Span withoutCtes(Span s) {
    if (!s.has(0, "WITH")) {
      return s;
    }
    int verb = s.find(i -> s.get(i).in(VERBS) && s.has(i - 1, ")"));
    return s.from(verb < s.size() ? verb : s.find("SELECT"));
  }

  private static Kind byVerb(Span s) {
    switch (s.get(0).key) {
      case "(":
        return s.mentions("INTO") || !(s.containsQuery() || s.mentions("VALUES"))
            ? Kind.UNKNOWN
            : Kind.SELECT;
      case "SELECT":
      case "VALUES":
      case "TABLE":
        return query(s);
      case "INSERT":
        boolean ignores = Targets.skipModifiers(new Cursor(s, 1));
        return ignores || s.contains(i -> Keywords.startsUpsert(s, i)) ? Kind.UPSERT : Kind.INSERT;
      case "CREATE":
      case "DROP":
        return isTemporary(s) ? Kind.TEMPORARY_DDL : Kind.DDL;
      case "ALTER":
        return s.has(1, "SESSION") ? Kind.SESSION : Kind.DDL;
      case "DECLARE":
        return s.has(2, "TEMPORARY") ? Kind.TEMPORARY_DDL : Kind.UNKNOWN;
      case "BEGIN":
        return s.has(1, "NOT") ? Kind.UNKNOWN : Kind.TRANSACTION_CONTROL;
      case "START":
      case "PREPARE":
        return (s.has(1, "TRANSACTION") || s.has(1, "COMMIT"))
            ? Kind.TRANSACTION_CONTROL
            : Kind.UNKNOWN;
      case "LOCK":
      case "UNLOCK":
        return s.follows(Rule.LOCK_TABLES_COMMITS) ? Kind.TRANSACTION_CONTROL : Kind.UNKNOWN;
      case "SET":
        return set(s);
      case "DESC":
      case "DESCRIBE":
      case "EXPLAIN":
        return s.mentions("ANALYZE") || s.mentions("ANALYSE") || s.mentions("INTO", "@")
            ? Kind.UNKNOWN
            : Kind.SHOW;
      case "{":
        return s.has(1, "CALL") || s.has(2, "=", "CALL") ? Kind.CALL : Kind.UNKNOWN;
      default:
        return PLAIN_VERBS.getOrDefault(s.get(0).key, Kind.UNKNOWN);
    }
  }

  private static Kind query(Span s) {
    Span into = s.from(s.find("INTO"));
    if (into.isEmpty() || (into.has(1, "@") && s.follows(Rule.SELECT_INTO_VARIABLES))) {
      return Kind.SELECT;
    }
    if (!s.follows(Rule.SELECT_INTO_TABLE)) {
      return Kind.UNKNOWN;
    }
    return isTemporary(into) ? Kind.TEMPORARY_DDL : Kind.DDL;
  }

  private static boolean isTemporary(Span s) {
    Cursor cursor = new Cursor(s, 1);
    cursor.skipAll(CREATE_MODIFIERS);
    if (cursor.peek().in(TEMPORARY)) {
      return true;
    }
    cursor.skipAll(Set.of("TABLE", "VIEW", "IF", "NOT", "EXISTS"));
    String name = cursor.peek().name().folded();
    return name.equals(s.syntax().temporarySchema) || name.startsWith("#");
  }

  private static Kind set(Span s) {
    if (s.has(1, "STATEMENT") || s.has(1, "PASSWORD")) {
      return Kind.UNKNOWN; // SET STATEMENT runs another statement; SET PASSWORD commits.
    }
    boolean autoCommit = s.anywhere(i -> s.get(i).name().folded().equals("autocommit"));
    return autoCommit ? Kind.TRANSACTION_CONTROL : Kind.SESSION;
  }
}
