package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.Locale;
import java.util.regex.Pattern;

/** Recognises the statements with which frameworks fetch identifiers from a sequence. */
final class SequenceDraws {
  private static final int MAX_TOKENS = 40;
  private static final String NAME = "[\\w$]+ ";
  private static final String DOTTED = NAME + "(\\. " + NAME + ")*";
  private static final String VALUE = "\\? (:: " + NAME + ")?";
  private static final String ALIAS = "((AS )?(?!FROM )" + NAME + ")?";
  private static final String STANDARD = "NEXT VALUE FOR " + DOTTED;
  private static final String PSEUDO_COLUMN = DOTTED + "\\. NEXTVAL ";
  private static final String FUNCTION = "(PG_CATALOG \\. )?NEXTVAL \\( " + VALUE + "(, \\? )?\\) ";
  private static final String RANGE = " \\( " + VALUE + ", " + VALUE + "\\) " + ALIAS;

  private static final Pattern MYSQL =
      draw(STANDARD + "|" + PSEUDO_COLUMN + "|NEXTVAL \\( " + DOTTED + "\\) ", "DUAL ");
  private static final Pattern POSTGRESQL = draw(FUNCTION, "GENERATE_SERIES" + RANGE);
  private static final Pattern H2 =
      draw(STANDARD + "|" + PSEUDO_COLUMN + "|" + FUNCTION, "DUAL |SYSTEM_RANGE" + RANGE);
  private static final Pattern DAMENG =
      draw(STANDARD + "|" + PSEUDO_COLUMN, "DUAL (CONNECT BY (LEVEL|ROWNUM) <=? \\? )?");

  private SequenceDraws() {}

  private static Pattern draw(String value, String from) {
    return Pattern.compile(
        "(SELECT|VALUES|CALL) (\\( )?(" + value + ")(\\) )?" + ALIAS + "(FROM (" + from + "))?");
  }

  static boolean matches(Span statement) {
    Flavor flavor = statement.flavor();
    // Only on H2 does CALL take an expression; elsewhere it runs a procedure.
    if (statement.size() > MAX_TOKENS || (statement.has(0, "CALL") && flavor != Flavor.H2)) {
      return false;
    }
    StringBuilder words = new StringBuilder();
    for (int i = 0; i < statement.size(); i++) {
      Token token = statement.get(i);
      boolean ascii = token.sql.chars().allMatch(c -> c < 0x80);
      words
          .append(
              token.type == Token.Type.QUOTED || !ascii
                  ? "name"
                  : token.sql.toUpperCase(Locale.ROOT))
          .append(' ');
    }
    return patternOf(flavor).matcher(words).matches();
  }

  private static Pattern patternOf(Flavor flavor) {
    switch (flavor) {
      case MYSQL:
        return MYSQL;
      case POSTGRESQL:
        return POSTGRESQL;
      case H2:
        return H2;
      case DAMENG:
        return DAMENG;
    }
    throw new IllegalArgumentException("No rules for " + flavor);
  }
}
