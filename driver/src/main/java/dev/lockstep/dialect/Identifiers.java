package dev.lockstep.dialect;

/** Quotes names from the catalog. */
final class Identifiers {
  private Identifiers() {}

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String backquote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }
}
