package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What the body of a trigger does, where it is written in SQL's own procedural language. */
public final class TriggerBody {
  /** A body that may do anything. */
  public static final TriggerBody UNREADABLE = new TriggerBody(false);

  private static final Set<String> WRITES = Token.keys("INSERT REPLACE UPDATE DELETE");

  private static final Set<String> QUERIES = Token.keys("SELECT TABLE");

  /** Words that a parenthesis may follow without a call. */
  private static final Set<String> CONTROL =
      Token.keys("ELSEIF WHILE UNTIL DEFAULT DO INT INTEGER TINYINT SMALLINT BIGINT");

  private static final Set<String> SESSION_WRITES =
      Token.keys("GET_LOCK RELEASE_LOCK RELEASE_ALL_LOCKS SETVAL");
  private static final Set<String> BEFORE_ASSIGNED = Token.keys("SET INTO");

  private static final Set<String> AFTER_HEADER = Token.keys("WHEN DECLARE BEGIN");

  /** What a parenthesis may also follow in a definition. */
  private static final Set<String> BLOCK_CONTROL =
      Token.keys("ELSIF UPDATING RAISE_APPLICATION_ERROR");

  /** The colon of {@code :NEW.id}. */
  private static final Pattern ROW_MARK = Pattern.compile(":(?=\\w+\\.)");

  private final Set<String> words = new LinkedHashSet<>();
  private final Set<TableName> written = new LinkedHashSet<>();
  private final Set<String> queried = new LinkedHashSet<>();
  private boolean onlyInserts = true;
  private boolean definition;
  private boolean understood;
  private boolean changesSession;

  private TriggerBody(boolean understood) {
    this.understood = understood;
  }

  public static TriggerBody of(String text, Syntax syntax) {
    return parse(text, syntax, false);
  }

  /**
   * Reads a whole CREATE TRIGGER whose body is a block in the manner of PL/SQL. There a routine can
   * be called without parentheses, so the caller must check the {@link #words} too.
   */
  public static TriggerBody ofDefinition(String text, Syntax syntax) {
    return parse(ROW_MARK.matcher(text).replaceAll(" "), syntax, true);
  }

  private static TriggerBody parse(String text, Syntax syntax, boolean definition) {
    TriggerBody body = new TriggerBody(true);
    body.definition = definition;
    try {
      Lexer lexer = new Lexer(text, syntax);
      List<Token> statement = new ArrayList<>();
      if (definition) {
        statement.add(skipHeader(lexer));
      }
      for (Token token = lexer.next(); token != null; token = lexer.next()) {
        if (token.is(";")) {
          body.read(statement, syntax);
          statement = new ArrayList<>();
        } else {
          statement.add(token);
        }
      }
      body.read(statement, syntax);
    } catch (Unreadable e) {
      body.understood = false;
    }
    return body;
  }

  /** Returns the first token of the condition or the block. */
  private static Token skipHeader(Lexer lexer) {
    Token token = lexer.next();
    Unreadable.when(token == null || !token.is("CREATE"), "a body without its condition");
    while (token != null && (token.isName() || token.is(".") || token.is(","))) {
      if (token.in(AFTER_HEADER)) {
        return token;
      }
      token = token.is("ENCRYPTION") ? null : lexer.next();
    }
    throw new Unreadable("no block");
  }

  /** Every name and keyword in it, in upper case. */
  public Set<String> words() {
    return Collections.unmodifiableSet(words);
  }

  /** Whether {@link #written} is all that it writes: it calls no routine. */
  public boolean understood() {
    return understood;
  }

  /** Whether it sets a user variable, a named lock or a sequence, which no rollback undoes. */
  public boolean changesSession() {
    return changesSession;
  }

  public Set<TableName> written() {
    return Collections.unmodifiableSet(written);
  }

  /** Whether each write is a plain INSERT, whose failure no handler can swallow. */
  public boolean onlyInserts() {
    return onlyInserts;
  }

  /** The {@link #words} of its queries, among which are all the tables that it reads. */
  public Set<String> queried() {
    return Collections.unmodifiableSet(queried);
  }

  /** Reads the tokens between two semicolons: any words of control, then one statement. */
  private void read(List<Token> tokens, Syntax syntax) {
    Span s = Span.of(tokens, syntax);
    BitSet notCalls = new BitSet();
    int verb = s.size();
    int query = 0;
    while (query < s.size() && !s.get(query).in(QUERIES)) {
      query++;
    }
    for (int i = s.size() - 1; i >= 0; i--) {
      notCalls.set(i, s.get(i).in(CONTROL) || (definition && s.get(i).in(BLOCK_CONTROL)));
      if (s.get(i).isName()) {
        String word = s.get(i).name().text().toUpperCase(Locale.ROOT);
        words.add(word);
        if (i > query) {
          queried.add(word);
        }
      }
      changesSession |= s.get(i).in(SESSION_WRITES) || (s.has(i, "@") && isAssigned(s, i));
      understood &= !s.has(i, "CALL");
      onlyInserts &= !s.has(i, "HANDLER", "FOR") && !s.has(i, "EXCEPTION", "WHEN");
      if ((s.get(i).in(WRITES) && !s.has(i + 1, "(") && !s.has(i - 1, "FOR"))
          || (definition && (s.has(i, "MERGE") || s.has(i, "DELETE", "(")))) {
        verb = i;
      }
    }
    Span beforeWrite = Span.of(tokens.subList(0, verb), syntax);
    understood &= new Purities(notCalls).of(beforeWrite) != Purity.UNKNOWN;
    changesSession |= definition && beforeWrite.mentions("SET");
    if (verb < s.size()) {
      Span statement = Span.of(tokens.subList(verb, s.size()), syntax);
      Shape write = Shape.of("", statement);
      Reading reading = write.unconfirmed();
      understood &=
          reading.understood && reading.purity != Purity.UNKNOWN && Grammar.accepts(statement);
      onlyInserts &= write.kind() == Shape.Kind.INSERT;
      written.addAll(write.written());
    }
  }

  private static boolean isAssigned(Span s, int at) {
    boolean inList = s.has(at - 1, ",") && (s.has(at + 2, "=") || s.has(at + 2, "FROM"));
    return inList || s.get(at - 1).in(BEFORE_ASSIGNED) || s.has(at + 2, ":=");
  }
}
