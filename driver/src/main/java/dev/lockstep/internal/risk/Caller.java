package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.CallSite;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** The application's code that ran a statement. */
final class Caller {
  /** The invocation of a flush outside any, which sends the writes of the one before. */
  static final int LATE_FLUSH = -1;

  private static final int FRAMES = 3;
  private static final String FLUSH = "org.hibernate.event.internal.AbstractFlushingEventListener";
  private static final String REPOSITORY =
      "org.springframework.data.jpa.repository.support.SimpleJpaRepository";
  private static final String INTERCEPTOR =
      "org.springframework.transaction.interceptor.TransactionAspectSupport";
  private static final String TEMPLATE =
      "org.springframework.transaction.support.TransactionTemplate";

  /** The innermost frames, as {@code callee < caller}. */
  final String site;

  /** The outermost {@code @Transactional} method; or nothing. */
  final String method;

  /** Tells one call of such a method, or of a template, from the next. Zero outside them. */
  final int invocation;

  Caller(String site, String method, int invocation) {
    this.site = site;
    this.method = method;
    this.invocation = invocation;
  }

  /** {@code transactionName} serves where the stack does not show the method. */
  static Caller here(String transactionName) {
    List<StackWalker.StackFrame> stack =
        StackWalker.getInstance().walk(frames -> frames.collect(Collectors.toList()));
    int boundary = stack.size() - 1;
    while (boundary >= 0 && !isBoundary(stack.get(boundary).getClassName())) {
      boundary--;
    }
    if (boundary < 0) {
      boolean flush = stack.stream().anyMatch(frame -> frame.getClassName().equals(FLUSH));
      return new Caller(CallSite.here(FRAMES), "", flush ? LATE_FLUSH : 0);
    }
    if (isRepositoryFlush(stack)) {
      return new Caller(CallSite.here(FRAMES), "", LATE_FLUSH);
    }
    List<StackWalker.StackFrame> outside = stack.subList(boundary + 1, stack.size());
    boolean intercepted = stack.get(boundary).getClassName().equals(INTERCEPTOR);
    int invocation = intercepted ? outermostCall() : 1;
    for (StackWalker.StackFrame frame : outside) {
      invocation =
          Objects.hash(
              invocation, frame.getClassName(), frame.getMethodName(), frame.getByteCodeIndex());
    }
    return new Caller(
        CallSite.here(FRAMES), intercepted ? proxied(outside, transactionName) : "", invocation);
  }

  /** The calls of a loop have one stack, but Spring's interceptor makes an object for each. */
  private static int outermostCall() {
    try {
      Method current = Class.forName(INTERCEPTOR).getDeclaredMethod("currentTransactionInfo");
      Field outer = current.getReturnType().getDeclaredField("oldTransactionInfo");
      current.setAccessible(true);
      outer.setAccessible(true);
      Object call = current.invoke(null);
      while (call != null && outer.get(call) != null) {
        call = outer.get(call);
      }
      return System.identityHashCode(call);
    } catch (ReflectiveOperationException otherSpring) {
      return 1;
    }
  }

  private static boolean isBoundary(String className) {
    return className.equals(INTERCEPTOR) || className.equals(TEMPLATE);
  }

  /**
   * A repository's flush is a transactional method, but a test that calls it begins no new work.
   */
  private static boolean isRepositoryFlush(List<StackWalker.StackFrame> stack) {
    return stack.stream()
            .anyMatch(
                frame ->
                    frame.getClassName().equals(REPOSITORY)
                        && frame.getMethodName().equals("flush"))
        && stack.stream().filter(frame -> isBoundary(frame.getClassName())).count() == 1;
  }

  /** A flush at the commit runs after the method has returned, but its proxy is still there. */
  private static String proxied(List<StackWalker.StackFrame> outside, String otherwise) {
    for (int i = 1; i < outside.size(); i++) {
      if (outside.get(i - 1).getClassName().contains("AopProxy")
          && !outside.get(i).getClassName().contains("AopProxy")) {
        String proxy = outside.get(i).getClassName();
        int suffix = proxy.indexOf("$$");
        return suffix < 0
            ? otherwise
            : proxy.substring(0, suffix) + "." + outside.get(i).getMethodName();
      }
    }
    return otherwise;
  }

  /** The site without its callers, which differ from test to test. */
  String innermost() {
    return site.split(" < ", 2)[0];
  }

  @Override
  public String toString() {
    return method.isEmpty() || site.contains(method + "(") ? site : site + ", in " + method;
  }
}
