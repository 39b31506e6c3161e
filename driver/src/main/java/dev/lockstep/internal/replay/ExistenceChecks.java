package dev.lockstep.internal.replay;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import org.jspecify.annotations.Nullable;

/** Recognises a framework's query whose caller uses only whether it found a row. */
final class ExistenceChecks {
  private static final int MAX_LOADERS = 100;
  private static final String MAPPER_FILE = MyBatisPlusStack.MAPPER.replace('.', '/') + ".class";

  /**
   * Whether each loader has MyBatis-Plus, which may be a web application's and not the driver's.
   */
  private static final Cache<ClassLoader, Boolean> loaders =
      Caffeine.newBuilder().weakKeys().maximumSize(MAX_LOADERS).executor(Runnable::run).build();

  private static final boolean BESIDE_DRIVER =
      hasMyBatisPlus(ExistenceChecks.class.getClassLoader());

  private ExistenceChecks() {}

  /** Asked on the application's thread, during the call, for each call that is recorded. */
  static boolean isRunning(Call call) {
    try {
      return !call.isBatch()
          && call.shapes().size() == 1
          && mayReadById(call.shapes().get(0))
          && (BESIDE_DRIVER || hasMyBatisPlus(Thread.currentThread().getContextClassLoader()))
          && StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
              .walk(MyBatisPlusStack::isExistenceCheck);
    } catch (SecurityException | LinkageError unreadable) {
      return false;
    }
  }

  /** Spares other queries the walk: a plain read of one table that starts with {@code id = ?}. */
  private static boolean mayReadById(Shape shape) {
    if (shape.kind() != Shape.Kind.SELECT || shape.readsOtherRows() || shape.mayLock()) {
      return false;
    }
    String text = shape.text();
    int value = text.indexOf('?');
    return value > 0
        && text.lastIndexOf('=', value) >= value - 2
        && text.lastIndexOf('(', value) < 0;
  }

  private static boolean hasMyBatisPlus(@Nullable ClassLoader loader) {
    return loader != null && loaders.get(loader, ExistenceChecks::findsMapper);
  }

  private static boolean findsMapper(ClassLoader loader) {
    try {
      return loader.getResource(MAPPER_FILE) != null;
    } catch (RuntimeException stopped) {
      return false; // A container's loader throws once its application has been stopped.
    }
  }
}
