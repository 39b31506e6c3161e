package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.BUMP;
import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.exception.LockAcquisitionException;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring and Hibernate meet a deadlock that was not healed just as they do without Lockstep. */
class FrameworksTest {
  private Duel duel;

  /** A row of the duel's table. */
  @Entity
  @Table(name = "item")
  static class Item {
    @Id int id;
    int n;
  }

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
  }

  private static DataSource only(Connection connection) {
    return new SingleConnectionDataSource(connection, true);
  }

  private static void inTransaction(DataSource source, int propagation, Background.Work work) {
    TransactionTemplate template =
        new TransactionTemplate(new DataSourceTransactionManager(source));
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(
        status -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            throw e;
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        });
  }

  private static void inTransaction(DataSource source, Background.Work work) {
    inTransaction(source, TransactionDefinition.PROPAGATION_REQUIRED, work);
  }

  private static void nested(DataSource source, Background.Work work) {
    inTransaction(source, TransactionDefinition.PROPAGATION_NESTED, work);
  }

  @DatabaseTest(POSTGRESQL)
  void aNestedTransactionThatLosesLeavesTheOuterOneItsWork() throws Exception {
    DataSource source = only(duel.way().lockstep());
    JdbcTemplate jdbc = new JdbcTemplate(source);
    duel.begin();
    inTransaction(
        source,
        () -> {
          jdbc.update(BUMP, 1);
          duel.challenge();
          Throwable failure = catchThrowable(() -> nested(source, () -> jdbc.update(BUMP, 3)));
          assertThat(failure).isInstanceOf(PessimisticLockingFailureException.class);
          assertRefused(failure.getCause(), Refusal.LIVE_SAVEPOINT);
          jdbc.update(BUMP, 5);
        });

    duel.assertRows(101, 0, 100, 0, 1);
  }

  @DatabaseTest(POSTGRESQL)
  void nestedTransactionsThatAreOverAreReplayed() throws Exception {
    DataSource source = only(duel.way().lockstep());
    JdbcTemplate jdbc = new JdbcTemplate(source);
    duel.begin();
    inTransaction(
        source,
        () -> {
          nested(source, () -> jdbc.update(BUMP, 1));
          Background.Work undone =
              () -> {
                jdbc.update(BUMP, 4);
                throw new ArithmeticException();
              };
          assertThatThrownBy(() -> nested(source, undone)).isInstanceOf(ArithmeticException.class);
          duel.lose(() -> jdbc.update(BUMP, 3));
        });

    duel.assertRows(101, 0, 101, 0, 0);
  }

  @DatabaseTest(except = DM8)
  void springTranslatesARefusedDeadlockAsBefore(Database db) throws Exception {
    for (boolean batch : List.of(false, true)) {
      Throwable vendors = loseInSpring(db.vendor(), batch);
      Throwable ours = loseInSpring(duel.way().lockstep(), batch);

      assertThat(vendors).isInstanceOf(DataAccessException.class);
      assertThat(ours).hasSameClassAs(vendors);
      assertRefused(ours.getCause(), Refusal.RESULT_DIFFERED);
    }
  }

  private Throwable loseInSpring(Connection connection, boolean batch) throws Exception {
    DataSource source = only(connection);
    JdbcTemplate jdbc = new JdbcTemplate(source);
    duel.begin();
    Background.Work work =
        () -> {
          jdbc.update("UPDATE item SET n = 1 WHERE id = 1 AND n = 0");
          duel.challenge();
          if (batch) {
            jdbc.batchUpdate(BUMP, List.of(new Object[] {4}, new Object[] {3}));
          } else {
            jdbc.update(BUMP, 3);
          }
        };
    Throwable failure = catchThrowable(() -> inTransaction(source, work));
    duel.assertOnlyWinner();
    return failure;
  }

  @DatabaseTest(except = DM8)
  void hibernateTranslatesARefusedDeadlockAsBefore(Database db) throws Exception {
    Throwable vendors = loseInHibernate(db, db.vendor());
    Throwable ours = loseInHibernate(db, duel.way().lockstep());

    assertThat(ours).hasSameClassAs(vendors);
    assertThat(ours.getCause()).hasSameClassAs(vendors.getCause());
    assertThat(ours.getCause()).isInstanceOf(LockAcquisitionException.class);
    assertRefused(ours.getCause().getCause(), Refusal.RESULT_DIFFERED);
  }

  private Throwable loseInHibernate(Database db, Connection connection) throws Exception {
    Configuration configuration = new Configuration().addAnnotatedClass(Item.class);
    configuration.getProperties().put("hibernate.connection.datasource", only(connection));
    configuration.setProperty("hibernate.jdbc.batch_size", "10");
    if (db.target() == Target.MARIADB_CJ) {
      // Connector/J takes MariaDB 11 for MySQL, and fails to read its metadata.
      configuration.setProperty("hibernate.dialect", "org.hibernate.dialect.MariaDBDialect");
    }
    try (SessionFactory factory = configuration.buildSessionFactory();
        Session session = factory.openSession()) {
      duel.begin();
      session.beginTransaction();
      session.find(Item.class, 1).n++;
      session.flush();
      session.find(Item.class, 4).n++;
      session.find(Item.class, 3).n++;
      duel.challenge();
      Throwable failure = catchThrowable(session::flush);
      session.getTransaction().rollback();
      duel.assertOnlyWinner();
      return failure;
    }
  }

  @DatabaseTest(except = DM8)
  void overATransactionAwareSourceNothingIsReplayed(Database db) throws Exception {
    DataSource source = only(db.vendor());
    DataSource wrapped = wrap(new TransactionAwareDataSourceProxy(source));
    // A commit through this handle does not show what other handles do afterwards.
    for (boolean commitFirst : List.of(false, true)) {
      duel.begin();
      inTransaction(
          source,
          () -> {
            try (Connection handle = wrapped.getConnection()) {
              if (commitFirst) {
                handle.commit();
              }
              new JdbcTemplate(source).update("INSERT INTO note VALUES (1)");
              bump(handle, 1);
              assertRefused(duel.loseAndFail(handle), Refusal.UNSEEN_START);
            }
          });
      duel.assertOnlyWinner();
    }
  }

  @DatabaseTest(except = DM8)
  void beneathTheTransactionManagerAWrappedPoolIsReplayed(Database db) throws Exception {
    DataSource source = wrap(db.vendorPool(1));
    JdbcTemplate jdbc = new JdbcTemplate(source);
    duel.begin();
    inTransaction(
        source,
        () -> {
          jdbc.update(BUMP, 1);
          duel.lose(() -> jdbc.update(BUMP, 3));
        });

    duel.assertRows(101, 0, 101, 0, 0);
  }

  private static DataSource wrap(DataSource source) {
    Properties settings = new Properties();
    settings.setProperty("lockstep.gate", "off");
    return LockstepDataSource.wrap(source, settings);
  }
}
