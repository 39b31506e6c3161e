package dev.lockstep.spring;

import dev.lockstep.internal.config.MethodPattern;
import java.util.Map;
import java.util.Set;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * Tells Boot what it cannot work out from a {@code jdbc:lockstep:} URL, reads the settings among
 * its properties, gives it the meters and the endpoint, and sets up {@code lockstep.rerun}. This is
 * an initializer because that is the one hook with the same name in Boot 2.7, 3 and 4.
 */
public final class DriverInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final String MICROMETER = "io.micrometer.core.instrument.binder.MeterBinder";
  private static final String ACTUATOR =
      "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint";
  private static final String TRANSACTIONS = "org.springframework.transaction.TransactionManager";
  private static final String PROXIES = "org.springframework.aop.Advisor";

  /** Called by Boot. */
  public DriverInitializer() {}

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    // By then @PropertySource, config servers and test properties have all had their say.
    context.addBeanFactoryPostProcessor(
        beans -> {
          addProperties(context.getEnvironment());
          SpringSettings.publish(context);
          DataSourceSettings settings = DataSourceSettings.read(context.getEnvironment());
          Set<MethodPattern> rerun = settings.rerun();
          DruidPools.addTo(beans);
          if (isPresent(PROXIES)) {
            DynamicDataSources.addTo(beans, context.getEnvironment());
          }
          if (isPresent(MICROMETER)) {
            Meters.addTo(beans);
          }
          if (isPresent(ACTUATOR)) {
            StatusEndpoint.addTo(beans, context.getEnvironment());
          }
          UnusedSettingsCheck.addTo(context, settings.hasAny());
          if (!rerun.isEmpty() && isPresent(TRANSACTIONS) && isPresent(PROXIES)) {
            RerunPostProcessor.addTo(context, rerun);
          }
        });
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, DriverInitializer.class.getClassLoader());
  }

  private static void addProperties(ConfigurableEnvironment environment) {
    Map<String, Object> properties = new PoolProperties(environment).derive();
    if (!properties.isEmpty()) {
      environment.getPropertySources().addFirst(new MapPropertySource("lockstep", properties));
    }
  }
}
