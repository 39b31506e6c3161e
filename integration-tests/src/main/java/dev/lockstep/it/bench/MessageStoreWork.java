package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.traffic.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.store.JdbcMessageStore;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Spring Integration's JDBC stores: a message joins one of a few groups, and another leaves one.
 */
final class MessageStoreWork implements Work {
  private static final int GROUPS = 8;

  @Override
  public void reset(Database db) throws SQLException {
    String server = db.target().isInnoDb() ? "mysql" : "postgresql";
    for (String script : List.of("schema-drop-", "schema-")) {
      try (Connection connection = db.vendor()) {
        ScriptUtils.executeSqlScript(
            connection,
            new ClassPathResource(
                "org/springframework/integration/jdbc/" + script + server + ".sql"));
      }
    }
  }

  @Override
  public Transactions open(DataSource pool, boolean sortByHand) {
    TransactionTemplate transaction =
        new TransactionTemplate(new DataSourceTransactionManager(pool));
    // Each stands for a host, since a store locks its groups within the process.
    ThreadLocal<JdbcMessageStore> stores =
        ThreadLocal.withInitial(() -> new JdbcMessageStore(pool));
    for (int group = 0; group < GROUPS; group++) {
      int id = group;
      transaction.executeWithoutResult(
          status -> stores.get().addMessagesToGroup(id, new GenericMessage<>(-1)));
    }
    return number ->
        transaction.executeWithoutResult(
            status -> {
              int group = new SplittableRandom(number).nextInt(GROUPS);
              stores.get().addMessagesToGroup(group, new GenericMessage<>(number));
              stores.get().pollMessageFromGroup(group);
            });
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.require(
        db.number(
                "SELECT COUNT(*) FROM INT_GROUP_TO_MESSAGE g WHERE NOT EXISTS (SELECT 1 FROM INT_MESSAGE m WHERE m.MESSAGE_ID = g.MESSAGE_ID)")
            == 0);
  }
}
