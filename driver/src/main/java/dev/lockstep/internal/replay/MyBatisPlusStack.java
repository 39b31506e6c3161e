package dev.lockstep.internal.replay;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads from the call stack whether a query is MyBatis-Plus's choice between insert and update.
 * Every frame from the driver up to that choice must be known code, since any other could keep the
 * row, or be running a query of its own.
 *
 * <p>The row also enters MyBatis's caches, and the write that follows clears them. A batch has a
 * session of its own. A single {@code insertOrUpdate} shares the application's, so it counts only
 * where nothing of the application's can run before that write. The single forms that call a
 * service's or an entity's methods never count, since the stack does not show their overrides.
 * Those are {@code Model}'s, and all before MyBatis-Plus 3.5.7.
 */
final class MyBatisPlusStack {
  static final String MAPPER = "com.baomidou.mybatisplus.core.mapper.BaseMapper";

  private static final int MAX_DEPTH = 100;
  private static final String PLUS = "com.baomidou.mybatisplus.";
  private static final String MYBATIS = "org.apache.ibatis.";
  private static final String HANDLER = MYBATIS + "executor.statement.PreparedStatementHandler";
  private static final String PLUGIN = MYBATIS + "plugin.Plugin";

  /** Code that hands a statement's execution on to the driver. */
  private static final List<String> WRAPPERS =
      List.of(
          "dev.lockstep.internal.",
          "com.zaxxer.hikari.",
          "com.alibaba.druid.",
          "org.apache.commons.dbcp2.",
          "org.apache.tomcat.dbcp.",
          "org.apache.tomcat.jdbc.",
          "com.mchange.",
          "io.agroal.",
          "com.p6spy.",
          "net.ttddyy.",
          MYBATIS + "logging.jdbc.");

  /** Code that hands a query's rows back to its caller. */
  private static final List<String> RELAYS =
      List.of(
          MYBATIS + "executor.statement.",
          MYBATIS + "executor.BaseExecutor",
          MYBATIS + "executor.BatchExecutor",
          MYBATIS + "executor.CachingExecutor",
          MYBATIS + "executor.ReuseExecutor",
          MYBATIS + "executor.SimpleExecutor",
          MYBATIS + "plugin.",
          MYBATIS + "session.",
          "org.mybatis.spring.SqlSessionTemplate",
          PLUS + "core.batch.BatchSqlSession",
          PLUS + "core.executor.",
          PLUS + "core.override.",
          PLUS + "extension.plugins.MybatisPlusInterceptor",
          "com.github.pagehelper.PageInterceptor");

  /** The homes of the batch's own predicate, from 3.4 on. An application's has another. */
  private static final Set<String> BATCHES =
      Set.of(
          MAPPER,
          PLUS + "extension.service.impl.ServiceImpl",
          PLUS + "extension.repository.CrudRepository",
          PLUS + "spring.repository.CrudRepository",
          PLUS + "extension.toolkit.Db");

  private MyBatisPlusStack() {}

  static boolean isExistenceCheck(Stream<StackFrame> stack) {
    Iterator<StackFrame> frames = stack.limit(MAX_DEPTH).iterator();
    StackFrame callee = null;
    boolean inExecutor = false;
    boolean intercepted = false;
    while (frames.hasNext()) {
      StackFrame frame = frames.next();
      String name = frame.getClassName();
      if (callee == null) {
        if (name.equals(HANDLER)) {
          callee = frame;
        } else if (!passesOn(frame, WRAPPERS)) {
          return false;
        }
      } else if (passesOn(frame, RELAYS)) {
        inExecutor |= name.endsWith("Executor");
        intercepted |= inExecutor && name.equals(PLUGIN);
        callee = frame;
      } else {
        return isBatchCheck(frame, callee) || (!intercepted && isSingleCheck(frame, callee));
      }
    }
    return false;
  }

  /** Whether the call comes from any form of {@code saveOrUpdate}. It proves nothing of a query. */
  static boolean isSavingOrUpdating(Stream<StackFrame> stack) {
    return stack
        .limit(MAX_DEPTH)
        .anyMatch(
            frame ->
                frame.getClassName().startsWith(PLUS)
                    && (frame.getMethodName().contains("saveOrUpdate")
                        || frame.getMethodName().contains("insertOrUpdate")));
  }

  private static boolean passesOn(StackFrame frame, List<String> known) {
    String name = frame.getClassName();
    for (String prefix : known) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return Proxy.isProxyClass(frame.getDeclaringClass());
  }

  private static boolean isBatchCheck(StackFrame caller, StackFrame callee) {
    return BATCHES.contains(caller.getClassName())
        && (caller.getMethodName().startsWith("lambda$saveOrUpdateBatch$")
            || caller.getMethodName().startsWith("lambda$insertOrUpdate$"))
        && callee.getMethodName().equals("selectList");
  }

  private static boolean isSingleCheck(StackFrame caller, StackFrame callee) {
    return caller.getClassName().equals(MAPPER)
        && caller.getMethodName().equals("insertOrUpdate")
        && callee.getMethodName().equals("selectById")
        && !overridesWrites(callee.getDeclaringClass());
  }

  private static boolean overridesWrites(Class<?> proxy) {
    for (Class<?> mapper : proxy.getInterfaces()) {
      for (Method method : mapper.getMethods()) {
        if (method.isDefault()
            && (method.getName().equals("insert") || method.getName().equals("updateById"))
            && !method.getDeclaringClass().getName().equals(MAPPER)) {
          return true;
        }
      }
    }
    return false;
  }
}
