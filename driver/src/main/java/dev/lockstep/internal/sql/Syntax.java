package dev.lockstep.internal.sql;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The rules by which a server reads SQL text. Equal rules are the same instance. */
public final class Syntax {
  /** A family of servers; MariaDB is {@code MYSQL}. */
  public enum Flavor {
    MYSQL,
    POSTGRESQL,
    H2,
    DAMENG
  }

  private static final Map<Flavor, List<Syntax>> ALL = new EnumMap<>(Flavor.class);

  static {
    for (Flavor flavor : Flavor.values()) {
      ALL.put(
          flavor,
          List.of(
              new Syntax(flavor, false, false),
              new Syntax(flavor, false, true),
              new Syntax(flavor, true, false),
              new Syntax(flavor, true, true)));
    }
  }

  final Flavor flavor;
  final boolean backslashEscapes;
  final boolean ansiQuotes;

  private Syntax(Flavor flavor, boolean backslashEscapes, boolean ansiQuotes) {
    this.flavor = flavor;
    this.backslashEscapes = backslashEscapes;
    this.ansiQuotes = ansiQuotes;
  }

  /**
   * Returns the syntax of a session.
   *
   * @param backslashEscapes whether a backslash escapes the next character in a plain string
   * @param ansiQuotes whether double quotes enclose names, as they always do outside MySQL
   */
  public static Syntax of(Flavor flavor, boolean backslashEscapes, boolean ansiQuotes) {
    int variant = (backslashEscapes ? 2 : 0) + (ansiQuotes || flavor != Flavor.MYSQL ? 1 : 0);
    return Objects.requireNonNull(ALL.get(flavor)).get(variant);
  }

  @Override
  public String toString() {
    return flavor + (backslashEscapes ? " with backslash escapes" : "");
  }
}
