package dev.lockstep.internal.dialect.mysql;

import java.util.ArrayList;
import java.util.List;

/** Which server of the MySQL family this is, and what its version can do. */
final class MySqlVersion {
  private final boolean mariaDb;
  private final Release release;

  MySqlVersion(String product, String version) {
    mariaDb = product.equals("MariaDB") || version.contains("MariaDB");
    release = new Release(version);
  }

  boolean isMariaDb() {
    return mariaDb;
  }

  /** Earlier MySQL drops a named lock when asked for another; MariaDB lacks SET STATEMENT. */
  boolean isSupported() {
    return mariaDb ? release.isAtLeast(10, 1, 2) : release.isAtLeast(5, 7, 5);
  }

  /** The SQL that tests whether the session reads a list of a few hundred keys as ranges. */
  String keepsListsAsRanges() {
    if (mariaDb) {
      return release.isAtLeast(10, 3, 18)
          ? "@@in_predicate_conversion_threshold NOT BETWEEN 1 AND 500"
          : "1";
    }
    return "@@range_optimizer_max_mem_size NOT BETWEEN 1 AND 1000000";
  }

  /**
   * The hints, after a space, for a statement that must lock only the rows that it names; or
   * nothing. MySQL's hypergraph optimizer scans a table for most of its keys, whatever index is
   * forced.
   */
  String hints(String... more) {
    List<String> hints = new ArrayList<>(List.of(more));
    if (!mariaDb && release.isAtLeast(8, 0, 22)) {
      hints.add("SET_VAR(optimizer_switch='hypergraph_optimizer=off')");
    }
    return comment(hints);
  }

  /** Just these hints, in the same form. */
  static String comment(List<String> hints) {
    return hints.isEmpty() ? "" : " /*+ " + String.join(" ", hints) + " */";
  }

  /** Whether a hint in a comment can force an index. */
  boolean takesIndexHints() {
    return !mariaDb && release.isAtLeast(8, 0, 20);
  }

  boolean lacksSysSchema() {
    return mariaDb && !release.isAtLeast(10, 6, 0);
  }

  boolean hasRoles() {
    return mariaDb || release.isAtLeast(8, 0, 0);
  }

  boolean keepsDictionaryInInnoDb() {
    return !mariaDb && release.isAtLeast(8, 0, 0);
  }

  /** Whether a foreign key's action can fire the triggers of the table that it changes. */
  boolean hasCascadeTriggers() {
    return !mariaDb && release.isAtLeast(9, 7, 0);
  }

  /** Whether a write may open its table's parents and children while foreign keys are checked. */
  boolean opensTablesToCheckKeys() {
    return !mariaDb && release.isAtLeast(9, 6, 0);
  }

  /** Whether it has window functions and VALUES as a table. */
  boolean ranks() {
    return mariaDb ? release.isAtLeast(10, 3, 3) : release.isAtLeast(8, 0, 19);
  }

  /** Whether a user who may write to a table sees its triggers without the TRIGGER privilege. */
  boolean showsTriggersToWriters() {
    return mariaDb
        && (release.isAtLeast(11, 3, 0)
            || (release.isAtLeast(10, 11, 6) && !release.isAtLeast(11, 0, 0)));
  }
}
