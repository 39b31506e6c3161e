package dev.lockstep.it.dialect;

import static dev.lockstep.internal.schema.Column.Mark.UNIQUE;
import static dev.lockstep.internal.schema.TableFacts.Mark.CASCADES;
import static dev.lockstep.internal.schema.TableFacts.Mark.NOT_TRANSACTIONAL;
import static dev.lockstep.internal.schema.TableFacts.Mark.RUNS_CODE;
import static dev.lockstep.internal.schema.TableFacts.Mark.SECOND_UNIQUE;
import static dev.lockstep.internal.schema.TableFacts.Mark.SELF_REFERENCE;
import static dev.lockstep.internal.schema.TableFacts.Mark.TRIGGERS;
import static dev.lockstep.internal.schema.TableFacts.Mark.VIEW;
import static dev.lockstep.it.support.Target.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dm.jdbc.driver.DBError;
import dm.jdbc.driver.DMException;
import dm.jdbc.driver.DmdbConnection;
import dm.jdbc.internal.conf.DmProperties;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * What can be tried of DM8 with no server: its driver's exceptions, and the catalog's logic over an
 * H2 that has DM8's name and views.
 */
class DamengTest {
  private static final String[] VIEWS = DamengDictionary.statements();

  @DatabaseTest(H2)
  void isRecognisedWhateverItCallsItself(Database db) throws SQLException {
    for (Map<String, Object> names :
        List.<Map<String, Object>>of(
            Map.of("getDatabaseProductName", "DM DBMS"),
            Map.of("getDatabaseProductName", "Oracle", "getDriverName", "dm.jdbc.driver.DmDriver"),
            Map.of("getDatabaseProductName", "MySQL", "getDriverName", "dm.jdbc.driver.DmDriver"),
            Map.of("getDatabaseProductName", "Oracle", "getURL", "jdbc:dm://db"))) {
      assertThat(named(db, names).dialect().has(Trait.DEADLOCK_UNDOES_STATEMENT)).isTrue();
    }
    assertThat(named(db, Map.of("getDatabaseProductName", "Oracle")).dialect()).isNull();
  }

  /** The driver's connection reads its options when it is made, and is never opened here. */
  @DatabaseTest(H2)
  void passesThroughUnderOptionsThatHideWhatTheServerDid(Database db, LogCapture log)
      throws SQLException {
    assertThat(withOption(db, "appName", "shop").dialect()).isNotNull();
    for (String option :
        List.of("batchContinueOnError", "quoteReplace", "maxRows", "enRsCache", "rwSeparate")) {
      log.clear();
      assertThat(withOption(db, option, "1").dialect()).as(option).isNull();
      assertThat(log.warnings()).singleElement().asString().contains(option);
    }
  }

  @DatabaseTest(H2)
  void classifiesTheDriversExceptions(Database db) throws SQLException {
    Dialect dialect = dameng(db).dialect();
    Map<Integer, Failure> codes =
        Map.of(
            -6403, Failure.DEADLOCK,
            -6407, Failure.LOCK_TIMEOUT,
            -6409, Failure.LOCK_TIMEOUT,
            -6515, Failure.CANCELLED,
            -7049, Failure.CANCELLED,
            -6010, Failure.CONNECTION_LOST,
            -6612, Failure.ORDINARY,
            -2007, Failure.ORDINARY);

    codes.forEach(
        (code, failure) ->
            assertThat(
                    List.of(
                        thrown(() -> DBError.throwException("错误", code)),
                        thrown(
                            () ->
                                DBError.throwBatchUpdateException("错误", "22000", code, new int[0])),
                        new DMException("mapped to another code", "22000", 60, code, null)))
                .as("%d", code)
                .map(dialect::classify)
                .containsOnly(failure));
    assertThat(
            List.<SQLException>of(
                DBError.ECJDBC_COMMUNITION_ERROR.createException(),
                DBError.ECJDBC_CONNECTION_CLOSED.createException(),
                DBError.ECJDBC_CONNECTION_SWITCHED.createException()))
        .map(dialect::classify)
        .containsOnly(Failure.CONNECTION_LOST);
  }

  @DatabaseTest(H2)
  void readsFactsFromTheMetadataAndTheViews(Database db) throws SQLException {
    db.run(VIEWS);
    db.run(
        "CREATE SCHEMA sa",
        "CREATE TABLE sa.a_b (code VARCHAR(9), id BIGINT, n INT, PRIMARY KEY (id, code))",
        "CREATE TABLE sa.axb (other INT PRIMARY KEY, mail VARCHAR(9) UNIQUE)",
        "CREATE TABLE theirs (id INT PRIMARY KEY)",
        "CREATE VIEW seen AS SELECT * FROM theirs");
    Session session = dameng(db);

    assertThat(session.key("sa.a_b")).containsExactly("id", "code");
    assertThat(session.facts("sa.a_b").columns()).hasSize(3);
    assertThat(session.facts("sa.a_b").column("code").type())
        .returns(Family.CASELESS_TEXT, ColumnType::family)
        .returns(null, ColumnType::rankSql);
    assertThat(session.marks("sa.a_b")).isEmpty();
    assertThat(session.undo("sa.a_b")).isEqualTo(Undo.PLAIN);
    assertThat(session.marks("sa.axb")).containsExactly(SECOND_UNIQUE, SELF_REFERENCE, CASCADES);
    assertThat(session.marks("theirs")).containsExactly(TRIGGERS);
    assertThat(session.marks("seen")).containsExactly(VIEW);
    assertThat(session.undo("seen")).isEqualTo(Undo.INCOMPLETE);
    assertThat(session.resolve("sa.\"a_b\"")).isNull();

    db.run(
        "INSERT INTO ALL_TRIGGERS VALUES ('SA', 'A_B', 'SA', NULL)",
        "INSERT INTO SYS.MORE_INDEXES VALUES ('SA.A_B', 'BY_UPPER', 'Y', 19)");

    assertThat(session.marks("sa.a_b")).containsExactly(TRIGGERS, SECOND_UNIQUE);
    assertThat(session.columns("sa.a_b", UNIQUE)).containsExactly("code", "id", "n");
    assertThat(session.undo("sa.a_b")).isEqualTo(Undo.INCOMPLETE);
  }

  @DatabaseTest(H2)
  void aTemporaryTableIsKnownByItsIndex(Database db) throws SQLException {
    db.run(VIEWS);
    db.run("CREATE SCHEMA sa", "CREATE GLOBAL TEMPORARY TABLE sa.item (id INT PRIMARY KEY)");

    assertThat(dameng(db).dialect().catalog().describe(new TableId("", "SA", "ITEM", false)))
        .matches(facts -> facts.is(NOT_TRANSACTIONAL));
  }

  @DatabaseTest(H2)
  void onlyACheckThatNamesARoutineMayReadOtherRows(Database db) throws SQLException {
    Session session = withTriggerTables(db);
    db.run(
        "INSERT INTO SYS.MORE_INDEXES VALUES ('SA.ITEM', 'NOT_UNIQUE', 'N', 3)",
        "INSERT INTO SYS.SYSCONS VALUES ('SA.ITEM', 'C', 'n >= 0'), ('SA.LOG', 'C', 'notify_all(id) = 1')");
    assertThat(session.marks("sa.item")).isEmpty();
    assertThat(session.marks("sa.log")).containsExactly(RUNS_CODE);
  }

  @DatabaseTest(H2)
  void aTriggerThatOnlyWritesTablesIsUndone(Database db) throws SQLException {
    Session session = withTriggerTables(db);
    for (String rest :
        List.of(
            "BEGIN :NEW.updated_at:=SYSDATE; :new.n:=:old.n+1; END;",
            "WHEN (NEW.n <> OLD.n) BEGIN INSERT INTO log (id) VALUES (ids.NEXTVAL); END",
            "BEGIN SELECT ids.NEXTVAL INTO :NEW.id FROM DUAL; END;",
            """
            DECLARE kind VARCHAR2(1); -- What happened.
            BEGIN
              IF INSERTING THEN kind := 'I'; ELSIF UPDATING('N') THEN kind := 'U'; END IF;
              IF (:NEW.n < 0) THEN RAISE_APPLICATION_ERROR(-20001, 'COMMIT'); END IF;
              INSERT INTO "SA"."LOG" VALUES (:OLD.id, kind, USER, SYSDATE);
              UPDATE item SET n = NVL(n, 0) WHERE id = :NEW.id;
            END;""")) {
      setTrigger(db, "ITEM", rest);
      assertThat(session.undo("sa.item")).as(rest).isEqualTo(Undo.INDIRECT);
    }
  }

  /** The grants stand for the role SOI. */
  @DatabaseTest(H2)
  void soItIsForAnAccountWithDmlAloneThatIsShownTheBody(Database db) throws SQLException {
    withTriggerTables(db);
    setTrigger(db, "ITEM", "BEGIN :NEW.n := 1; INSERT INTO log VALUES (:NEW.id); END;");
    Database account = db.withNewUser("SELECT, INSERT, UPDATE, DELETE", "sa.item", "sa.log");
    db.run(
        "GRANT SELECT ON ALL_TRIGGERS TO " + account.user(),
        "GRANT SELECT ON SCHEMA SYS TO " + account.user());
    Session session = dameng(account);
    assertThat(session.undo("sa.item")).isEqualTo(Undo.INDIRECT);

    db.run("UPDATE ALL_TRIGGERS SET TRIGGER_BODY = NULL");
    assertThat(session.undo("sa.item")).isEqualTo(Undo.INCOMPLETE);
  }

  @DatabaseTest(H2)
  void oneThatMayDoMoreIsNot(Database db) throws SQLException {
    Session session = withTriggerTables(db);
    for (String rest :
        List.of(
            "DECLARE PRAGMA AUTONOMOUS_TRANSACTION; BEGIN INSERT INTO log VALUES (1); END;",
            "BEGIN INSERT INTO log@far VALUES (1); END;",
            "BEGIN INSERT INTO huge VALUES (1); END;",
            "BEGIN INSERT INTO unknown_table VALUES (1); END;",
            "BEGIN EXECUTE IMMEDIATE 'DELETE FROM log'; END;",
            "BEGIN MERGE INTO huge USING log ON (1 = 0) WHEN NOT MATCHED THEN INSERT (id) VALUES (1); END;",
            "BEGIN DELETE (SELECT * FROM huge); END;",
            "BEGIN notify_all; END;",
            "BEGIN :NEW.n := notify_all; END;",
            "BEGIN :NEW.n := unknown_function(1); END;",
            "WHEN (notify_all > 0) BEGIN NULL; END;",
            "BEGIN counters.calls := 1; END;",
            "BEGIN SP_CLEAR_PLAN_CACHE; END;",
            "BEGIN SET IDENTITY_INSERT log ON; END;",
            "BEGIN :NEW.n := ids.CURRVAL; END;",
            "{ notify_all(); }",
            "")) {
      setTrigger(db, "ITEM", rest);
      assertThat(session.undo("sa.item")).as(rest).isEqualTo(Undo.INCOMPLETE);
    }
  }

  @DatabaseTest(H2)
  void triggersAreFollowedThroughWritesAndCascades(Database db) throws SQLException {
    Session session = withTriggerTables(db);
    setTrigger(db, "ITEM", "BEGIN INSERT INTO log VALUES (1); END;");
    setTrigger(db, "LOG", "BEGIN notify_all; END;");
    assertThat(session.undo("sa.item")).isEqualTo(Undo.INCOMPLETE);

    setTrigger(db, "ITEM", "BEGIN NULL; END;");
    assertThat(session.undo("sa.item")).isEqualTo(Undo.INDIRECT);
    db.run("ALTER TABLE sa.log ADD FOREIGN KEY (id) REFERENCES sa.item ON DELETE CASCADE");
    assertThat(session.undo("sa.item")).isEqualTo(Undo.INCOMPLETE);
  }

  private static Session withTriggerTables(Database db) throws SQLException {
    db.run(VIEWS);
    db.run(
        "CREATE SCHEMA sa",
        "CREATE TABLE sa.item (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE sa.log (id INT)",
        "CREATE TABLE sa.huge (id INT)",
        "COMMENT ON TABLE sa.huge IS '33'",
        "INSERT INTO SYS.MORE_OBJECTS VALUES ('LOG', 'SCHOBJ', 'UTAB'), ('IDS', 'SCHOBJ', 'SEQ'),"
            + " ('NOTIFY_ALL', 'SCHOBJ', 'PROC'), ('COUNTERS', 'SCHOBJ', 'PKG'), ('DUAL', 'DSYNOM', '')");
    return dameng(db);
  }

  private static void setTrigger(Database db, String table, String rest) throws SQLException {
    try (Connection admin = db.vendor()) {
      Sql.update(
          admin,
          "MERGE INTO ALL_TRIGGERS KEY (TABLE_NAME) VALUES ('SA', ?, 'SA', ?)",
          table,
          "CREATE OR REPLACE TRIGGER \"SA\".\"T\" BEFORE INSERT OR UPDATE OF n, id ON sa.%s FOR EACH ROW %s"
              .formatted(table, rest));
    }
  }

  /** A table's comment stands for its INFO3, whose low byte is its type. */
  @DatabaseTest(H2)
  void aHugeOrTemporaryTableIsNotTrustedToRollBack(Database db) throws SQLException {
    db.run(VIEWS);
    db.run("CREATE SCHEMA sa", "CREATE TABLE sa.item (id INT PRIMARY KEY)");
    Session session = dameng(db);

    for (long type : List.of(0x21L, 0x27L, 1L << 50 | 0x23, 0x40L)) {
      db.run("COMMENT ON TABLE sa.item IS '" + type + "'");
      assertThat(session.marks("sa.item")).containsExactly(NOT_TRANSACTIONAL);
      assertThat(session.undo("sa.item")).isEqualTo(Undo.INCOMPLETE);
    }
    db.run("COMMENT ON TABLE sa.item IS '" + (1L << 50) + "'");
    assertThat(session.marks("sa.item")).isEmpty();
    assertThat(session.undo("sa.item")).isEqualTo(Undo.PLAIN);
  }

  @DatabaseTest(H2)
  void aFailedQueryIsLeftToTheCallerWhoKnowsTheTransaction(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY)");
    Session session = dameng(db);

    assertThatThrownBy(() -> session.resolve("item")).hasMessageContaining("SYS.SYSOBJECTS");
  }

  @DatabaseTest(H2)
  void aTablesIdChangesWithItsTriggersAndUniqueIndexes(Database db) throws SQLException {
    db.run(VIEWS);
    db.run("CREATE SCHEMA sa", "CREATE TABLE sa.item (id INT PRIMARY KEY, n INT)");
    Session session = dameng(db);
    TableId plain = session.resolve("sa.item");
    assertThat(session.resolve("sa.item")).isEqualTo(plain);

    db.run("INSERT INTO ALL_TRIGGERS VALUES ('SA', 'ITEM', 'SA', NULL)");
    TableId triggered = session.resolve("sa.item");
    db.run("CREATE UNIQUE INDEX once ON sa.item (n)");

    assertThat(List.of(plain, triggered, session.resolve("sa.item"))).doesNotHaveDuplicates();
  }

  private static SQLException thrown(ThrowingCallable call) {
    return catchThrowableOfType(SQLException.class, call);
  }

  private static Session withOption(Database db, String name, String value) throws SQLException {
    DmProperties options = new DmProperties();
    options.setProperty(name, value);
    Connection driver =
        Disguise.of(
            Connection.class,
            db.vendor(),
            Map.of("isWrapperFor", true, "unwrap", new DmdbConnection(options)));
    return Session.posing(driver, Map.of("getDatabaseProductName", "DM DBMS"));
  }

  private static Session dameng(Database db) throws SQLException {
    return named(db, Map.of("getDatabaseProductName", "DM DBMS"));
  }

  private static Session named(Database db, Map<String, Object> names) throws SQLException {
    return Session.posing(db.vendor(), names);
  }
}
