package dev.lockstep.spring;

import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.view.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Warns once if Lockstep has settings and no data source goes through it. It opens no connection
 * and creates no bean, so it says nothing unless it can read the URL of every data source.
 */
final class UnusedSettingsCheck implements BeanPostProcessor {
  private static final Log log = Log.of("spring");
  private static final String BEAN = "lockstepUnusedSettingsCheck";

  /** Another driver may wrap Lockstep's, as in {@code jdbc:p6spy:lockstep:}. */
  private static final Pattern LOCKSTEP_URL = Pattern.compile("jdbc:(?:[\\w-]++:)*?lockstep:");

  private static final Pattern SETTING_IN_URL = Pattern.compile("(?i)[?&;]lockstep\\.");

  /** Tests and pools can replace this URL, so only the data source shows whether it is used. */
  private static final Pattern MAIN_URL = Pattern.compile("(?i)spring[._]datasource[._]url");

  private final ConfigurableApplicationContext context;
  private final boolean hasSettings;

  /** From the application's start until the warning. */
  private volatile boolean watching;

  private UnusedSettingsCheck(ConfigurableApplicationContext context, boolean hasSettings) {
    this.context = context;
    this.hasSettings = hasSettings;
  }

  static void addTo(ConfigurableApplicationContext context, boolean hasSettings) {
    if (context.getBeanFactory().containsLocalBean(BEAN)) {
      return;
    }
    UnusedSettingsCheck check = new UnusedSettingsCheck(context, hasSettings);
    context.getBeanFactory().registerSingleton(BEAN, check);
    ApplicationListener<ApplicationEvent> started =
        event -> {
          if (event instanceof ContextRefreshedEvent && context.equals(event.getSource())) {
            check.watching = true;
            Faults.guard(() -> check.run("", null));
          }
        };
    context.addApplicationListener(started);
  }

  /** A lazy data source is made after the start. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (watching && bean instanceof DataSource) {
      Faults.guard(() -> run(name, bean));
    }
    return bean;
  }

  /** The bean that is being made, if any, is not yet among the singletons. */
  private void run(String newName, @Nullable Object newBean) {
    if (Usage.any()) {
      return;
    }
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    String[] names =
        BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, DataSource.class, true, false);
    List<Object> dataSources = new ArrayList<>();
    for (String name : names) {
      Object bean = name.equals(newName) ? newBean : beans.getSingleton(name);
      if (bean == null) {
        return;
      }
      dataSources.add(bean);
    }
    List<String> urls = DataSourceUrls.of(dataSources);
    if (!urls.isEmpty()
        && (hasSettings || urls.stream().anyMatch(SETTING_IN_URL.asPredicate()))
        && urls.stream().noneMatch(LOCKSTEP_URL.asPredicate())
        && !anyOtherPropertyHasLockstepsUrl()) {
      watching = false;
      log.warn(
          "Lockstep has settings, but no data source goes through it, so they have no effect."
              + " Start the URL with jdbc:lockstep: in place of jdbc:, or wrap the pool with"
              + " LockstepDataSource.wrap. The data sources are: "
              + String.join(", ", names)
              + ".");
    }
  }

  /** Such as that of Quartz's own pool, which is no bean. */
  private boolean anyOtherPropertyHasLockstepsUrl() {
    PoolProperties properties = new PoolProperties(context.getEnvironment());
    return PoolProperties.keys(context.getEnvironment()).stream()
        .filter(key -> DataSourceSettings.URL_KEY.matcher(key).matches())
        .filter(key -> !MAIN_URL.matcher(key).matches())
        .map(properties::read)
        .anyMatch(LOCKSTEP_URL.asPredicate());
  }
}
