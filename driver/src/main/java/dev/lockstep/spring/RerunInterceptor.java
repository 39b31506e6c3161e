package dev.lockstep.spring;

import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Stands just outside a method's transaction advice, and calls it again after a deadlock. */
final class RerunInterceptor implements MethodInterceptor {
  private static final String RUN = MethodRun.class.getName();

  /** Later failures are not kept as suppressed exceptions. */
  private static final int MAX_KEPT_FAILURES = 20;

  /** Stands just inside the transaction advice, where the transaction has begun. */
  static final MethodInterceptor INSIDE =
      invocation -> {
        Object run = ((ProxyMethodInvocation) invocation).getUserAttribute(RUN);
        if (run instanceof MethodRun) {
          ((MethodRun) run).enteredTransaction();
        }
        return invocation.proceed();
      };

  private final MethodNames names;

  RerunInterceptor(MethodNames names) {
    this.names = names;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
    List<Throwable> earlier = new ArrayList<>();
    for (int number = 1; ; number++) {
      MethodRun run = new MethodRun(names, call.getMethod(), number);
      call.setUserAttribute(RUN, run);
      try {
        Object result = call.invocableClone().proceed();
        run.returned();
        return result;
      } catch (Throwable failure) {
        if (!run.prepareRerun(failure)) {
          earlier.stream().filter(each -> !each.equals(failure)).forEach(failure::addSuppressed);
          throw failure;
        } else if (earlier.size() < MAX_KEPT_FAILURES) {
          earlier.add(failure);
        }
      }
    }
  }
}
