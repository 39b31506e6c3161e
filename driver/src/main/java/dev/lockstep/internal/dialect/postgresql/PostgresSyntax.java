package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.sql.Syntax;

/** How the server reads SQL text. */
public final class PostgresSyntax {
  private PostgresSyntax() {}

  public static Syntax of(boolean backslashEscapes) {
    return Syntax.of(Syntax.Flavor.POSTGRESQL, backslashEscapes, true);
  }
}
