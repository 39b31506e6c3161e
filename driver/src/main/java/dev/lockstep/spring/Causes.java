package dev.lockstep.spring;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionSystemException;

/** Traces what a method threw back to what the driver threw. */
final class Causes {
  private Causes() {}

  /** Spring may keep only a part of the driver's exception, such as a batch's next exception. */
  static boolean overlap(Throwable thrown, SQLException drivers) {
    return !Collections.disjoint(of(thrown), of(drivers));
  }

  private static Set<Throwable> of(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Throwable> pending = new ArrayDeque<>(List.of(failure));
    while (!pending.isEmpty()) {
      Throwable link = pending.pop();
      if (seen.add(link)) {
        Stream.of(link.getCause(), besideCause(link))
            .filter(Objects::nonNull)
            .forEach(pending::add);
      }
    }
    return seen;
  }

  private static @Nullable Throwable besideCause(Throwable failure) {
    if (failure instanceof TransactionSystemException) {
      // A deadlock may take a nested transaction's savepoint, and Spring then throws that failure.
      return ((TransactionSystemException) failure).getApplicationException();
    }
    return failure instanceof SQLException ? ((SQLException) failure).getNextException() : null;
  }
}
