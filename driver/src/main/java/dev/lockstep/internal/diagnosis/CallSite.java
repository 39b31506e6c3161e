package dev.lockstep.internal.diagnosis;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the application's code on the stack. Only text or a number is kept, which pins no class.
 */
public final class CallSite {
  private static final String WRAPPERS = "dev.lockstep.internal.jdbc.";
  private static final int MAX_DEPTH = 300;
  private static final long HASH_PRIME = 0x100000001B3L;

  /** Told the usual depth, it fetches the frames in one go. */
  private static final StackWalker WALKER = StackWalker.getInstance(Set.of(), 24);

  private static final List<String> FRAMEWORKS =
      List.of(
          WRAPPERS,
          "dev.lockstep.spring.",
          "java.",
          "javax.",
          "jakarta.",
          "jdk.",
          "sun.",
          "com.sun.",
          "kotlin.",
          "kotlinx.",
          "scala.",
          "groovy.",
          "org.codehaus.groovy.",
          "org.springframework.",
          "io.quarkus.",
          "io.micronaut.",
          "org.hibernate.",
          "org.eclipse.persistence.",
          "org.apache.ibatis.",
          "org.mybatis.",
          "tk.mybatis.",
          "com.baomidou.",
          "com.mybatisflex.",
          "com.github.pagehelper.",
          "org.jooq.",
          "org.jdbi.",
          "com.querydsl.",
          "org.jetbrains.exposed.",
          "org.apache.commons.",
          "org.apache.shardingsphere.",
          "com.zaxxer.hikari.",
          "com.alibaba.druid.",
          "com.mchange.",
          "io.agroal.",
          "org.apache.tomcat.",
          "org.apache.catalina.",
          "org.eclipse.jetty.",
          "com.p6spy.",
          "net.ttddyy.",
          "io.opentelemetry.",
          "io.micrometer.",
          "org.aspectj.",
          "reactor.",
          "org.junit.");

  private CallSite() {}

  /** The innermost frames of the application, as {@code callee < caller}. */
  public static String here(int frames) {
    String site =
        innermost(frames).stream().map(CallSite::describe).collect(Collectors.joining(" < "));
    return site.isEmpty() ? "framework code only" : site;
  }

  /** A number for the same frames, which spares looking up their files and lines. */
  public static long hash(int frames) {
    long hash = 0;
    for (StackWalker.StackFrame frame : innermost(frames)) {
      hash = hash * HASH_PRIME + frame.getClassName().hashCode();
      // Methods that begin alike make their first call at the same index.
      hash = hash * HASH_PRIME + frame.getMethodName().hashCode();
      hash = hash * HASH_PRIME + frame.getByteCodeIndex();
    }
    return hash;
  }

  private static List<StackWalker.StackFrame> innermost(int frames) {
    return WALKER.walk(stack -> innermost(stack.iterator(), frames));
  }

  private static List<StackWalker.StackFrame> innermost(
      Iterator<StackWalker.StackFrame> stack, int frames) {
    List<StackWalker.StackFrame> found = new ArrayList<>(frames);
    boolean reachedWrappers = false;
    for (int depth = 0; depth < MAX_DEPTH && found.size() < frames && stack.hasNext(); depth++) {
      StackWalker.StackFrame frame = stack.next();
      reachedWrappers |= frame.getClassName().startsWith(WRAPPERS);
      if (reachedWrappers && isApplication(frame.getClassName())) {
        found.add(frame);
      }
    }
    return found;
  }

  /** Whether a method, given with its class's full name, is on the stack. */
  public static boolean isRunning(String method) {
    return !method.isEmpty()
        && WALKER.walk(
            stack ->
                stack
                    .limit(MAX_DEPTH)
                    .anyMatch(
                        frame ->
                            method.equals(frame.getClassName() + "." + frame.getMethodName())));
  }

  /** Generated proxies have {@code $$} or {@code $Proxy} in their names. */
  private static boolean isApplication(String className) {
    for (String framework : FRAMEWORKS) {
      if (className.startsWith(framework)) {
        return false;
      }
    }
    return !className.contains("$$") && !className.contains("$Proxy");
  }

  private static String describe(StackWalker.StackFrame frame) {
    String file = frame.getFileName();
    return frame.getClassName()
        + "."
        + frame.getMethodName()
        + (file == null ? "" : "(" + file + ":" + frame.getLineNumber() + ")");
  }
}
