package dev.lockstep.dialect;

/** Quotes names from the catalog. */
final class Identifiers {
  private Identifiers() {}

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Undoes either kind of quoting; a bare name stays as it is. */
  static String unquote(String name) {
    if (!name.startsWith("`") && !name.startsWith("\"")) {
      return name;
    }
    String quote = name.substring(0, 1);
    return name.substring(1, name.length() - 1).replace(quote + quote, quote);
  }

  static String backquote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  static String backquote(String schema, String table) {
    return backquote(schema) + "." + backquote(table);
  }
}
