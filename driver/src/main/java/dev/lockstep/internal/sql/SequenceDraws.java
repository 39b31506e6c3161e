package dev.lockstep.internal.sql;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Recognises the statements with which frameworks fetch identifiers from a sequence. Its regular
 * expressions are matched against the tokens in upper case, each followed by a space.
 */
public final class SequenceDraws {
  private static final int MAX_TOKENS = 40;
  private static final String NAME = "[\\w$]+ ";
  private static final String VALUE = "\\? (:: " + NAME + ")?";
  private static final String ALIAS = "((AS )?(?!FROM )" + NAME + ")?";
  public static final String DOTTED = NAME + "(\\. " + NAME + ")*";
  static final String NEXT_VALUE_FOR = "NEXT VALUE FOR " + DOTTED;
  public static final String NEXT_VALUE_OR_COLUMN = NEXT_VALUE_FOR + "|" + DOTTED + "\\. NEXTVAL ";
  public static final String FUNCTION = "NEXTVAL \\( " + VALUE + "(, \\? )?\\) ";
  public static final String RANGE = " \\( " + VALUE + ", " + VALUE + "\\) " + ALIAS;

  private final Pattern pattern;

  /** Takes the forms of the value that is drawn, and of what may follow FROM. */
  public SequenceDraws(String value, String from) {
    pattern =
        Pattern.compile(
            "(SELECT|VALUES|CALL) (\\( )?("
                + value
                + ")(\\) )?"
                + ALIAS
                + "(FROM ("
                + from
                + "))?");
  }

  boolean matches(Span s) {
    if (s.size() > MAX_TOKENS || (s.has(0, "CALL") && !s.follows(Rule.CALL_TAKES_EXPRESSION))) {
      return false;
    }
    StringBuilder words = new StringBuilder();
    for (int i = 0; i < s.size(); i++) {
      Token token = s.get(i);
      boolean plain = token.type != Token.Type.QUOTED && Chars.isAscii(token.sql);
      words.append(plain ? token.sql.toUpperCase(Locale.ROOT) : "name").append(' ');
    }
    return pattern.matcher(words).matches();
  }
}
