package dev.lockstep.it.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.traffic.Transactions;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.operaton.bpm.engine.ProcessEngine;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.impl.cfg.StandaloneProcessEngineConfiguration;
import org.operaton.bpm.engine.task.Task;
import org.operaton.bpm.model.bpmn.Bpmn;
import org.operaton.bpm.model.bpmn.BpmnModelInstance;

/**
 * Operaton, a process engine: three parallel user tasks are completed while their instance is
 * deleted. A call that finds its task gone, or loses an optimistic lock, counts as failed too.
 */
final class OperatonWork implements Work {
  private static final int CALLS_PER_INSTANCE = 4;

  private record Instance(String id, List<Task> tasks) {}

  /** An engine outlives the rounds, as it would in production. */
  private final Map<DataSource, ProcessEngine> engines = new HashMap<>();

  @Override
  public void reset(Database db) {}

  @Override
  public Transactions open(DataSource pool, boolean sortByHand) throws SQLException {
    HikariDataSource hikari = pool.unwrap(HikariDataSource.class);
    if (!hikari.isRunning()) {
      hikari.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    }
    ProcessEngine engine = engines.computeIfAbsent(pool, OperatonWork::build);
    Map<Integer, Instance> instances = new ConcurrentHashMap<>();
    return number -> {
      Instance instance =
          instances.computeIfAbsent(number / CALLS_PER_INSTANCE, unused -> start(engine));
      int call = number % CALLS_PER_INSTANCE;
      if (call < instance.tasks().size()) {
        engine.getTaskService().complete(instance.tasks().get(call).getId());
      } else {
        engine.getRuntimeService().deleteProcessInstance(instance.id(), "cancelled");
      }
    };
  }

  @Override
  public boolean isExpected(Exception failure) {
    // The engine throws the last when an instance goes between two of its reads.
    return Deadlocks.isDeadlock(failure)
        || failure instanceof ProcessEngineException
        || failure instanceof NullPointerException;
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.require(
        db.number(
                "SELECT COUNT(*) FROM ACT_RU_TASK t JOIN ACT_HI_TASKINST h ON h.ID_ = t.ID_ WHERE h.END_TIME_ IS NOT NULL")
            == 0);
  }

  private static ProcessEngine build(DataSource pool) {
    ProcessEngine engine =
        new StandaloneProcessEngineConfiguration()
            .setMetricsEnabled(false)
            .setDataSource(pool)
            .setDatabaseSchemaUpdate("true")
            .buildProcessEngine();
    engine
        .getRepositoryService()
        .createDeployment()
        .addModelInstance("three.bpmn", threeTasks())
        .deploy();
    return engine;
  }

  private static Instance start(ProcessEngine engine) {
    String id = engine.getRuntimeService().startProcessInstanceByKey("three").getId();
    return new Instance(id, engine.getTaskService().createTaskQuery().processInstanceId(id).list());
  }

  private static BpmnModelInstance threeTasks() {
    return Bpmn.createExecutableProcess("three")
        .operatonHistoryTimeToLive(1)
        .startEvent()
        .parallelGateway("fork")
        .userTask()
        .parallelGateway("join")
        .endEvent()
        .moveToNode("fork")
        .userTask()
        .connectTo("join")
        .moveToNode("fork")
        .userTask()
        .connectTo("join")
        .done();
  }
}
