package dev.lockstep.spring;

import static org.springframework.context.annotation.AnnotationConfigUtils.CONFIGURATION_ANNOTATION_PROCESSOR_BEAN_NAME;

import dev.lockstep.internal.view.Status;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.env.Environment;

/** {@code /actuator/lockstep}. Before Boot 3.4, only its condition obeys {@code enabled=false}. */
@Endpoint(id = "lockstep")
@ConditionalOnAvailableEndpoint(endpoint = StatusEndpoint.class)
public final class StatusEndpoint {
  private static final String BEAN = "lockstepEndpoint";

  /** Called by Spring. */
  public StatusEndpoint() {}

  /**
   * Adds the bean, if the application's properties allow it and expose it. A context that was
   * processed ahead of time has its beans already, and the reader would have it define them again.
   */
  static void addTo(ConfigurableListableBeanFactory beans, Environment environment) {
    if (!beans.containsLocalBean(BEAN)
        && beans.containsBeanDefinition(CONFIGURATION_ANNOTATION_PROCESSOR_BEAN_NAME)
        && beans instanceof BeanDefinitionRegistry) {
      new AnnotatedBeanDefinitionReader((BeanDefinitionRegistry) beans, environment)
          .registerBean(StatusEndpoint.class, BEAN);
    }
  }

  @ReadOperation
  public Map<String, Object> status() {
    return Status.read();
  }
}
