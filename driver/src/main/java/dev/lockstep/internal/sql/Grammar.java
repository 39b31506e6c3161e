package dev.lockstep.internal.sql;

import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.feature.Feature;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.UnsupportedStatement;

/** Asks JSqlParser whether a statement is well formed from its first token to its last. */
final class Grammar {
  private Grammar() {}

  static boolean accepts(Span statement) {
    try {
      for (String outline : Outline.of(statement)) {
        BoundedParser parser = new BoundedParser(outline);
        Statement parsed = parser.Statement();
        if (parsed == null
            || parsed instanceof UnsupportedStatement
            || parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
          return false;
        }
      }
      return true;
    } catch (ParseException | RuntimeException | StackOverflowError e) {
      // The parser also rejects text with unchecked exceptions, and recurses without a bound.
      return false;
    }
  }

  /** Runs on the caller's thread, so a count of steps stands in for JSqlParser's timeout. */
  private static final class BoundedParser extends CCJSqlParser {
    private int steps;

    BoundedParser(String sql) {
      super(new StringProvider(sql));
    }

    private void step() {
      Unreadable.when(++steps > Limits.PARSER_STEPS, "too much backtracking");
    }

    @Override
    public boolean getAsBoolean(Feature feature) {
      step();
      return super.getAsBoolean(feature);
    }

    @Override
    protected boolean isFunctionAhead() {
      step();
      return super.isFunctionAhead();
    }

    @Override
    protected boolean isParenthesedSelectAhead() {
      step();
      return super.isParenthesedSelectAhead();
    }

    /** The inherited method repeats every look ahead, for a message that nobody reads. */
    @Override
    public ParseException generateParseException(String location) {
      return new ParseException();
    }
  }
}
