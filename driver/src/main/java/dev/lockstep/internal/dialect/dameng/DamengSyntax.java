package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.sql.Syntax;

/** How the server reads SQL text. */
public final class DamengSyntax {
  private DamengSyntax() {}

  public static Syntax of(boolean backslashEscapes) {
    return Syntax.of(Syntax.Flavor.DAMENG, backslashEscapes, true);
  }
}
