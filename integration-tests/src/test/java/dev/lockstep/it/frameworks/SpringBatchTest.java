package dev.lockstep.it.frameworks;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.traffic.Hosts;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import javax.sql.DataSource;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecutionException;
import org.springframework.batch.core.JobParametersBuilder;
import org.springframework.batch.core.Step;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobLauncher;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JobRepositoryFactoryBean;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.repeat.RepeatStatus;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Spring Batch creates each job's execution at SERIALIZABLE, where different jobs collide. */
public class SpringBatchTest {
  public static final class Launches implements Hosts.Application {
    @Override
    public Transactions open(DataSource pool, String variant) throws Exception {
      JobRepositoryFactoryBean factory = new JobRepositoryFactoryBean();
      factory.setDataSource(pool);
      factory.setTransactionManager(new JdbcTransactionManager(pool));
      factory.afterPropertiesSet();
      JobRepository repository = factory.getObject();
      TaskExecutorJobLauncher launcher = new TaskExecutorJobLauncher();
      launcher.setJobRepository(repository);
      launcher.afterPropertiesSet();
      return number -> {
        Step step =
            new StepBuilder("step", repository)
                .tasklet(
                    (contribution, chunk) -> RepeatStatus.FINISHED,
                    new JdbcTransactionManager(pool))
                .build();
        Job job = new JobBuilder("job " + number, repository).start(step).build();
        try {
          assertThat(
                  launcher
                      .run(
                          job,
                          new JobParametersBuilder()
                              .addLong("number", (long) number)
                              .toJobParameters())
                      .getStatus())
              .isEqualTo(BatchStatus.COMPLETED);
        } catch (JobExecutionException e) {
          throw new AssertionError(e);
        }
      };
    }
  }

  @DatabaseTest(POSTGRESQL)
  void concurrentLaunchesOfDifferentJobsAllSucceed(Database admin) throws Exception {
    ScriptUtils.executeSqlScript(
        admin.vendor(),
        new ClassPathResource("org/springframework/batch/core/schema-postgresql.sql"));
    Database db =
        admin
            .withNewUser("SELECT, INSERT, UPDATE, DELETE", "ALL TABLES IN SCHEMA public")
            .withSettings("gate=off");
    admin.run("GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO " + db.user());
    Load vendor = Load.untilOneIsLost(new Launches().open(db.vendorPool(9), ""), 9);
    assertThat(vendor.lost).isNotEmpty();

    try (Hosts hosts = new Hosts(3, db.lockstepUrl(), db, Launches.class, "")) {
      assertThat(hosts.runOnAll(3, 0, 40)).allSatisfy(tally -> assertThat(tally.lost()).isEmpty());
    }

    assertThat(
            admin.numbers(
                "SELECT COUNT(*) FROM batch_job_instance JOIN batch_job_execution USING (job_instance_id) WHERE status = 'COMPLETED' UNION ALL SELECT COUNT(*) FROM batch_job_instance"))
        .containsOnly(vendor.committed.size() + 120L);
  }
}
