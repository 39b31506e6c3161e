package dev.lockstep.internal.dialect;

/** Quotes names from the catalog. */
public final class Identifiers {
  private Identifiers() {}

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Undoes either kind of quoting; a bare name stays as it is. */
  public static String unquote(String name) {
    if (!name.startsWith("`") && !name.startsWith("\"")) {
      return name;
    }
    String quote = name.substring(0, 1);
    return name.substring(1, name.length() - 1).replace(quote + quote, quote);
  }

  public static String backquote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  public static String backquote(String schema, String table) {
    return backquote(schema) + "." + backquote(table);
  }
}
