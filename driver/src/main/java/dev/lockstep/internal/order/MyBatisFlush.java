package dev.lockstep.internal.order;

import java.util.Set;

/**
 * Reads from the call stack what MyBatis's batch executor is doing. It keeps the batches that it
 * fills, and a flush sends them all in that order, with none of the application's code between.
 */
final class MyBatisFlush {
  /** Enough for a pool, a few proxies and Lockstep's own frames. */
  private static final int MAX_DEPTH = 60;

  private static final Set<String> EXECUTORS =
      Set.of(
          "org.apache.ibatis.executor.BatchExecutor",
          "com.baomidou.mybatisplus.core.executor.MybatisBatchExecutor");

  private MyBatisFlush() {}

  static boolean isFilling() {
    return isIn("doUpdate");
  }

  static boolean isSending() {
    return isIn("doFlushStatements");
  }

  private static boolean isIn(String method) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(MAX_DEPTH)
                    .filter(frame -> EXECUTORS.contains(frame.getClassName()))
                    .findFirst()
                    .filter(frame -> frame.getMethodName().equals(method))
                    .isPresent());
  }
}
