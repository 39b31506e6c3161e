package dev.lockstep.it.dialect;

/**
 * DM8's system tables on H2, with only columns that its manual lists. A table's id is its full
 * name, and its comment stands for its INFO3. Tests add objects to the tables {@code SYS.MORE_…}.
 */
public final class DamengDictionary {
  private DamengDictionary() {}

  public static String[] statements() {
    return new String[] {
      "CREATE SCHEMA SYS",
      "CREATE TABLE SYS.MORE_OBJECTS (NAME VARCHAR, TYPE$ VARCHAR, SUBTYPE$ VARCHAR)",
      "CREATE TABLE SYS.MORE_INDEXES (TABLEID VARCHAR, NAME VARCHAR, ISUNIQUE CHAR, XTYPE INT)",
      """
      CREATE VIEW SYS.EVERY_INDEX (TABLEID, NAME, ISUNIQUE, XTYPE, FLAG) AS
      SELECT table_schema || '.' || table_name, 'ROWS OF ' || table_schema || '.' || table_name,
        'N', 0, CASE table_type WHEN 'BASE TABLE' THEN 1 ELSE 9 END
      FROM information_schema.tables WHERE table_type <> 'VIEW'
      UNION ALL SELECT TABLEID, NAME, ISUNIQUE, XTYPE, 0 FROM SYS.MORE_INDEXES
      """,
      "CREATE VIEW SYS.SYSINDEXES AS SELECT NAME ID, ISUNIQUE, XTYPE, FLAG FROM SYS.EVERY_INDEX",
      """
      CREATE VIEW SYS.SYSOBJECTS (NAME, ID, SCHID, PID, TYPE$, SUBTYPE$, INFO3) AS
      SELECT schema_name, schema_name, '', '', 'SCH', '', 0 FROM information_schema.schemata
      UNION ALL SELECT table_name, table_schema || '.' || table_name, table_schema, '', 'SCHOBJ',
        'UTAB', CAST(COALESCE(remarks, '0') AS BIGINT)
      FROM information_schema.tables WHERE table_type <> 'VIEW'
      UNION ALL SELECT NAME, NAME, '', TABLEID, 'TABOBJ', 'INDEX', 0 FROM SYS.EVERY_INDEX
      UNION ALL SELECT NAME, NAME, '', '', TYPE$, SUBTYPE$, 0 FROM SYS.MORE_OBJECTS
      """,
      "CREATE TABLE SYS.SYSCONS (TABLEID VARCHAR, TYPE$ CHAR, CHECKINFO VARCHAR)",
      "CREATE TABLE ALL_TRIGGERS (TABLE_OWNER VARCHAR, TABLE_NAME VARCHAR, OWNER VARCHAR,"
          + " TRIGGER_BODY VARCHAR)"
    };
  }
}
