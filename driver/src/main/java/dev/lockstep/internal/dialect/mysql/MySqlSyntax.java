package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.sql.Syntax;

/** How the server reads SQL text. */
public final class MySqlSyntax {
  private MySqlSyntax() {}

  public static Syntax of(boolean backslashEscapes, boolean ansiQuotes) {
    return Syntax.of(Syntax.Flavor.MYSQL, backslashEscapes, ansiQuotes);
  }
}
