package dev.lockstep.internal.dialect.postgresql;

/**
 * SQL for the code that runs when a row is stored: checks, domains' checks, generated columns and
 * the expressions of indexes. Subqueries are fenced with OFFSET, so that no catalog is scanned.
 */
final class PostgresRowCode {
  /** Built-in objects have lower oids. */
  private static final String NOT_BUILT_IN = " >= 16384";

  /** Whether table {@code c} has a column whose type is, or may contain, a domain. */
  static final String MAY_HAVE_DOMAINS =
      "EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND atttypid"
          + NOT_BUILT_IN
          + " AND (SELECT typtype FROM pg_catalog.pg_type WHERE oid = atttypid) <> 'e' OFFSET 0)";

  /**
   * Whether function {@code p} may see other rows, or differ from call to call. One written in SQL
   * or a procedural language may, even if it is declared IMMUTABLE: the server does not check that,
   * and its body can be replaced with no lock on the table.
   */
  private static final String DEPENDS_ON_ORDER =
      "CASE WHEN p.pronamespace = CAST('pg_catalog' AS pg_catalog.regnamespace) AND NOT p.oid"
          + NOT_BUILT_IN
          + " THEN (p.provolatile = 'v' AND p.proname <> 'clock_timestamp') OR p.proname ~ '_to_xml'"
          + " ELSE p.provolatile <> 'i' OR (SELECT lanname FROM pg_catalog.pg_language"
          + " WHERE oid = p.prolang) NOT IN ('c', 'internal') END";

  private PostgresRowCode() {}

  /**
   * A subquery for the checks of the domains in some tables' columns, however deep in other
   * domains, arrays, ranges and composite types they are.
   *
   * @param tables what follows a table's oid in a test for these tables
   */
  static String domainChecks(String tables) {
    return "(WITH RECURSIVE used (id) AS ("
        + columnTypes(tables)
        + " UNION SELECT inner_type.id FROM used, LATERAL (SELECT refobjid FROM pg_catalog.pg_depend"
        + " WHERE classid = CAST('pg_catalog.pg_type' AS pg_catalog.regclass)"
        + " AND objid = used.id AND refclassid = classid UNION ALL "
        + columnTypes(" = (SELECT typrelid FROM pg_catalog.pg_type WHERE oid = used.id)")
        + " OFFSET 0) inner_type (id)) SELECT oid, xmin, conbin FROM pg_catalog.pg_constraint"
        + " WHERE contypid = ANY (ARRAY(SELECT id FROM used)) OFFSET 0)";
  }

  /**
   * A test for whether any of the tables' code may depend on the order of writes. A stored
   * expression gives the oid of each function that it calls, through operators and casts too. A
   * cast to a domain counts, since the domain's checks are not in the table's version.
   */
  static String dependsOnOrder(String tables, boolean generatedColumns) {
    String generated =
        " UNION ALL SELECT adbin FROM pg_catalog.pg_attrdef WHERE (SELECT attgenerated"
            + " FROM pg_catalog.pg_attribute WHERE attrelid = adrelid AND attnum = adnum) <> ''"
            + " AND adrelid"
            + tables;
    return "EXISTS (SELECT FROM (SELECT conbin FROM pg_catalog.pg_constraint WHERE conrelid"
        + tables
        + " UNION ALL SELECT conbin FROM "
        + domainChecks(tables)
        + " d UNION ALL SELECT indexprs FROM pg_catalog.pg_index WHERE indrelid"
        + tables
        + " UNION ALL SELECT indpred FROM pg_catalog.pg_index WHERE indrelid"
        + tables
        + (generatedColumns ? generated : "")
        + ") code (tree) WHERE CAST(tree AS pg_catalog.text) LIKE '%COERCETODOMAIN %'"
        + " OR EXISTS (SELECT FROM pg_catalog.pg_proc p WHERE p.oid = ANY (ARRAY("
        + "SELECT CAST(id[1] AS pg_catalog.oid) FROM pg_catalog.regexp_matches("
        + "CAST(tree AS pg_catalog.text), 'funcid ([0-9]+)', 'g') id)) AND "
        + DEPENDS_ON_ORDER
        + "))";
  }

  private static String columnTypes(String tables) {
    return "SELECT atttypid FROM pg_catalog.pg_attribute WHERE atttypid"
        + NOT_BUILT_IN
        + " AND attrelid"
        + tables;
  }
}
