package dev.lockstep.spring;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** Where Micrometer is present, adds the bean that Boot binds to each of its meter registries. */
public final class MetersInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final String BEAN = "lockstepMeters";

  /** Called by Boot. */
  public MetersInitializer() {}

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    if (ClassUtils.isPresent(
        "io.micrometer.core.instrument.binder.MeterBinder",
        MetersInitializer.class.getClassLoader())) {
      context.addBeanFactoryPostProcessor(MetersInitializer::addMeters);
    }
  }

  private static void addMeters(ConfigurableListableBeanFactory beans) {
    if (!beans.containsLocalBean(BEAN) && beans instanceof DefaultSingletonBeanRegistry) {
      Meters meters = new Meters();
      beans.registerSingleton(BEAN, meters);
      ((DefaultSingletonBeanRegistry) beans).registerDisposableBean(BEAN, meters::close);
    }
  }
}
