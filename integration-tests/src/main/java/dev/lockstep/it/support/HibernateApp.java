package dev.lockstep.it.support;

import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;

/** Hibernate on a data source that stays the caller's to close. */
public final class HibernateApp {
  private HibernateApp() {}

  /** Maps entities to tables that already exist. */
  public static SessionFactory open(DataSource dataSource, int batchSize, Class<?>... entities) {
    return configure(dataSource, batchSize, entities).buildSessionFactory();
  }

  /** The same, for a caller that has more to set. */
  public static Configuration configure(
      DataSource dataSource, int batchSize, Class<?>... entities) {
    Configuration configuration = new Configuration();
    configuration.getProperties().put(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, dataSource);
    configuration.setProperty(AvailableSettings.STATEMENT_BATCH_SIZE, batchSize);
    for (Class<?> entity : entities) {
      configuration.addAnnotatedClass(entity);
    }
    return configuration;
  }
}
