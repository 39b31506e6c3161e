package dev.lockstep.internal.trace;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The name that Spring gives this thread's transaction: that of its {@code @Transactional} method.
 */
final class SpringTransactionName {
  private static final @Nullable MethodHandle GETTER = find();

  private SpringTransactionName() {}

  /** Empty without Spring, or in a transaction that has no name. */
  static String current() {
    try {
      return GETTER == null ? "" : Objects.requireNonNullElse((String) GETTER.invokeExact(), "");
    } catch (Throwable broken) {
      return "";
    }
  }

  private static @Nullable MethodHandle find() {
    try {
      return MethodHandles.publicLookup()
          .findStatic(
              Class.forName(
                  "org.springframework.transaction.support.TransactionSynchronizationManager"),
              "getCurrentTransactionName",
              MethodType.methodType(String.class));
    } catch (ReflectiveOperationException | LinkageError noSpring) {
      return null;
    }
  }
}
