package dev.lockstep.spring;

import java.util.Map;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * Tells Boot what it cannot work out from a {@code jdbc:lockstep:} URL, and gives it the meters.
 * This is an initializer because that is the one hook with the same name in Boot 2.7, 3 and 4.
 */
public final class DriverInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final String MICROMETER = "io.micrometer.core.instrument.binder.MeterBinder";

  /** Called by Boot. */
  public DriverInitializer() {}

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    // By then @PropertySource, config servers and test properties have all had their say.
    context.addBeanFactoryPostProcessor(
        beans -> {
          addProperties(context.getEnvironment());
          MisplacedSettings.warn(context.getEnvironment());
          if (ClassUtils.isPresent(MICROMETER, DriverInitializer.class.getClassLoader())) {
            Meters.addTo(beans);
          }
        });
  }

  private static void addProperties(ConfigurableEnvironment environment) {
    Map<String, Object> properties = new PoolProperties(environment).derive();
    if (!properties.isEmpty()) {
      environment.getPropertySources().addFirst(new MapPropertySource("lockstep", properties));
    }
  }
}
