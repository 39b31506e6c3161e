package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the body of a trigger does, where it is written in SQL's own procedural language. */
public final class TriggerBody {
  /** A body that may do anything. */
  public static final TriggerBody UNREADABLE = new TriggerBody(false);

  private static final Set<String> WRITES = Token.keys("INSERT REPLACE UPDATE DELETE");

  /** Words that a parenthesis may follow without a call. */
  private static final Set<String> CONTROL =
      Token.keys("ELSEIF WHILE UNTIL DEFAULT DO INT INTEGER TINYINT SMALLINT BIGINT");

  private static final Set<String> SESSION_WRITES =
      Token.keys("GET_LOCK RELEASE_LOCK RELEASE_ALL_LOCKS SETVAL");
  private static final Set<String> BEFORE_ASSIGNED = Token.keys("SET INTO");

  private final Set<TableName> written = new LinkedHashSet<>();
  private boolean understood;
  private boolean changesSession;

  private TriggerBody(boolean understood) {
    this.understood = understood;
  }

  public static TriggerBody of(String text, Syntax syntax) {
    TriggerBody body = new TriggerBody(true);
    try {
      Lexer lexer = new Lexer(text, syntax);
      List<Token> statement = new ArrayList<>();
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

  /** Reads the tokens between two semicolons: any words of control, then one statement. */
  private void read(List<Token> tokens, Syntax syntax) {
    Span s = Span.of(tokens, syntax);
    BitSet notCalls = new BitSet();
    int verb = s.size();
    for (int i = s.size() - 1; i >= 0; i--) {
      notCalls.set(i, s.get(i).in(CONTROL));
      changesSession |= s.get(i).in(SESSION_WRITES) || (s.has(i, "@") && isAssigned(s, i));
      understood &= !s.has(i, "CALL");
      if (s.get(i).in(WRITES) && !s.has(i + 1, "(") && !s.has(i - 1, "FOR")) {
        verb = i;
      }
    }
    understood &=
        new Purities(notCalls).of(Span.of(tokens.subList(0, verb), syntax)) != Purity.UNKNOWN;
    if (verb < s.size()) {
      Shape write = Shape.of("", Span.of(tokens.subList(verb, s.size()), syntax));
      understood &= write.understood() && write.purity() != Purity.UNKNOWN;
      written.addAll(write.written());
    }
  }

  private static boolean isAssigned(Span s, int at) {
    boolean inList = s.has(at - 1, ",") && (s.has(at + 2, "=") || s.has(at + 2, "FROM"));
    return inList || s.get(at - 1).in(BEFORE_ASSIGNED) || s.has(at + 2, ":=");
  }
}
