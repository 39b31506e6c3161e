package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.sql.Syntax;

/** How the server reads SQL text. */
public final class H2Syntax {
  private H2Syntax() {}

  public static Syntax of() {
    return Syntax.of(Syntax.Flavor.H2, false, true);
  }
}
