package dev.lockstep.spring;

import dev.lockstep.internal.config.MethodPattern;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.report.LostTransaction;
import dev.lockstep.internal.report.Rerunners;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Puts a {@link RerunInterceptor} around the transaction advice of each method that {@code
 * lockstep.rerun} names. It makes no proxy: a transactional bean has one already.
 */
final class RerunPostProcessor
    implements SmartInstantiationAwareBeanPostProcessor, Rerunners.Rerunner {
  private static final Log log = Log.of("spring");
  private static final String BEAN = "lockstepRerun";

  private final Set<MethodPattern> patterns;
  private final Set<MethodPattern> matched = ConcurrentHashMap.newKeySet();

  private RerunPostProcessor(Set<MethodPattern> patterns) {
    this.patterns = patterns;
  }

  /** As a bean with no order, it runs after the post-processors that make the proxies. */
  static void addTo(ConfigurableApplicationContext context, Set<MethodPattern> patterns) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    if (beans.containsLocalBean(BEAN) || !(beans instanceof DefaultSingletonBeanRegistry)) {
      return;
    }
    RerunPostProcessor processor = new RerunPostProcessor(patterns);
    beans.registerSingleton(BEAN, processor);
    ((DefaultSingletonBeanRegistry) beans)
        .registerDisposableBean(BEAN, () -> Rerunners.remove(processor));
    Rerunners.add(processor);
    ApplicationListener<ApplicationEvent> started =
        event -> {
          if (event instanceof ContextRefreshedEvent && context.equals(event.getSource())) {
            processor.warnOfUnmatched(beans);
          }
        };
    context.addApplicationListener(started);
  }

  @Override
  public boolean watches(MethodPattern pattern) {
    return patterns.contains(pattern);
  }

  @Override
  public boolean claim(LostTransaction deadlock) {
    MethodRun run = MethodRun.current();
    return run != null && run.claim(deadlock);
  }

  /** The proxy of a bean in a circular reference is seen only here. */
  @Override
  public Object getEarlyBeanReference(Object bean, String name) {
    return postProcessAfterInitialization(bean, name);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    for (Object layer = bean;
        layer instanceof Advised && AopUtils.isAopProxy(layer);
        layer = AopProxyUtils.getSingletonTarget(layer)) {
      advise((Advised) layer, name);
    }
    return bean;
  }

  private void advise(Advised proxy, String name) {
    Advisor[] advisors = proxy.getAdvisors();
    Class<?> target = proxy.getTargetClass();
    if (target == null
        || Arrays.stream(advisors).anyMatch(each -> each.getAdvice() instanceof RerunInterceptor)) {
      return;
    }
    for (int i = advisors.length - 1; i >= 0; i--) {
      Advisor advisor = advisors[i];
      if (!(advisor.getAdvice() instanceof TransactionInterceptor)) {
        continue;
      }
      MethodNames names = new MethodNames(target, proxy.getProxiedInterfaces());
      Predicate<Method> transactional = method -> isTransactional(advisor, method, target);
      if (!noteMatches(names, transactional)) {
        continue;
      } else if (proxy.isFrozen()) {
        log.warn("lockstep.rerun has no effect on the bean " + name + ": its proxy is frozen.");
        return;
      }
      Pointcut named =
          new StaticMethodMatcherPointcut() {
            @Override
            public boolean matches(Method method, Class<?> unused) {
              return names.isNamed(method, patterns) && transactional.test(method);
            }
          };
      proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(named, RerunInterceptor.INSIDE));
      proxy.addAdvisor(i, new DefaultPointcutAdvisor(named, new RerunInterceptor(names)));
    }
  }

  private static boolean isTransactional(Advisor advisor, Method method, Class<?> target) {
    TransactionAttributeSource source =
        ((TransactionInterceptor) advisor.getAdvice()).getTransactionAttributeSource();
    Pointcut pointcut =
        advisor instanceof PointcutAdvisor
            ? ((PointcutAdvisor) advisor).getPointcut()
            : Pointcut.TRUE;
    return source != null
        && source.getTransactionAttribute(method, target) != null
        && pointcut.getMethodMatcher().matches(method, target);
  }

  /** Returns whether any pattern names one of the bean's transactional methods. */
  private boolean noteMatches(MethodNames names, Predicate<Method> transactional) {
    boolean any = false;
    for (Method method : names.methods()) {
      for (MethodPattern pattern : patterns) {
        if (names.isNamed(method, pattern) && isAdvisable(method) && transactional.test(method)) {
          matched.add(pattern);
          any = true;
        }
      }
    }
    return any;
  }

  private static boolean isAdvisable(Method method) {
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
  }

  private void warnOfUnmatched(ConfigurableListableBeanFactory beans) {
    if (!matched.containsAll(patterns)) {
      noteBeansNotYetMade(beans);
    }
    for (MethodPattern pattern : patterns) {
      if (!matched.contains(pattern)) {
        log.warn(
            "lockstep.rerun names "
                + pattern
                + ", which matches no @Transactional method of a Spring bean, so it has no effect."
                + " Write the full name, with its package and in its own letter case.");
      }
    }
  }

  /** Lazy and scoped beans are judged by their types. */
  private void noteBeansNotYetMade(ConfigurableListableBeanFactory beans) {
    for (TransactionAttributeSource source :
        beans.getBeansOfType(TransactionAttributeSource.class, false, false).values()) {
      for (String name : beans.getBeanDefinitionNames()) {
        try {
          Class<?> type = beans.containsSingleton(name) ? null : beans.getType(name, false);
          if (type != null) {
            noteMatches(
                new MethodNames(type),
                method -> source.getTransactionAttribute(method, type) != null);
          }
        } catch (RuntimeException | LinkageError unusable) {
          // A bean that cannot be made does no harm until somebody asks for it.
        }
      }
    }
  }
}
