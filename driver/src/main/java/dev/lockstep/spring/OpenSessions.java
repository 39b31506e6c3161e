package dev.lockstep.spring;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Looks into the JPA sessions that outlive a transaction, as with open-in-view. A rollback detaches
 * their entities, so a second run could change one, commit, and have written nothing. Reflection
 * serves both {@code javax} and {@code jakarta}.
 */
final class OpenSessions {
  private static final String HOLDER = "org.springframework.orm.jpa.EntityManagerHolder";
  private static final String SESSION = "org.hibernate.Session";

  private OpenSessions() {}

  /** Spring's holders of the sessions that this thread has now. */
  static List<Object> bound() {
    return TransactionSynchronizationManager.getResourceMap().values().stream()
        .filter(OpenSessions::isHolder)
        .collect(Collectors.toList());
  }

  /** Leaves out those that have since been suspended, which the transaction does not use. */
  static boolean mayHoldEntities(List<Object> holders) {
    return !holders.isEmpty()
        && bound().stream().anyMatch(holder -> holders.contains(holder) && !isEmpty(holder));
  }

  private static boolean isHolder(Object resource) {
    for (Class<?> type = resource.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(HOLDER)) {
        return true;
      }
    }
    return false;
  }

  /** JPA has no way to ask this, so only Hibernate's sessions can be shown to be empty. */
  private static boolean isEmpty(Object holder) {
    try {
      Method getManager = holder.getClass().getMethod("getEntityManager");
      Object manager = getManager.invoke(holder);
      Class<?> sessionType = ClassUtils.forName(SESSION, manager.getClass().getClassLoader());
      Object session =
          getManager.getReturnType().getMethod("unwrap", Class.class).invoke(manager, sessionType);
      Method getStatistics = sessionType.getMethod("getStatistics");
      Method getCount = getStatistics.getReturnType().getMethod("getEntityCount");
      return ((Number) getCount.invoke(getStatistics.invoke(session))).intValue() == 0;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError cannotTell) {
      return false;
    }
  }
}
