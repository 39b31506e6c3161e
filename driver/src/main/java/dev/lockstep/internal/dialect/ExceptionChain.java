package dev.lockstep.internal.dialect;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Classifies an exception by everything that hangs from it. */
public final class ExceptionChain {
  private static final int MAX_CAUSES = 16;

  private ExceptionChain() {}

  /** The first cause, which stays the same when a failed batch's exception is wrapped. */
  public static Throwable root(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    return root;
  }

  /** Returns the gravest failure among the causes and next exceptions, visiting each once. */
  public static Failure classify(SQLException exception, Function<SQLException, Failure> vendor) {
    Failure gravest = Failure.ORDINARY;
    for (SQLException link : links(exception)) {
      gravest = Collections.min(List.of(gravest, standard(link), vendor.apply(link)));
    }
    return gravest;
  }

  static boolean anyMatch(SQLException exception, Predicate<SQLException> test) {
    return links(exception).stream().anyMatch(test);
  }

  private static List<SQLException> links(SQLException exception) {
    List<SQLException> links = new ArrayList<>();
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Throwable> pending = new ArrayDeque<>(List.of(exception));
    while (!pending.isEmpty()) {
      Throwable link = pending.pop();
      if (!seen.add(link)) {
        continue;
      }
      Throwable cause = link.getCause();
      if (cause != null) {
        pending.push(cause);
      }
      if (link instanceof SQLException) {
        links.add((SQLException) link);
        SQLException next = ((SQLException) link).getNextException();
        if (next != null) {
          pending.push(next);
        }
      }
    }
    return links;
  }

  public static String state(SQLException exception) {
    return Objects.requireNonNullElse(exception.getSQLState(), "");
  }

  /** The states that mean the same everywhere, and that Lockstep's own exceptions use. */
  private static Failure standard(SQLException exception) {
    String state = state(exception);
    if (state.startsWith("08")) {
      return Failure.CONNECTION_LOST;
    } else if (state.equals("40000")) {
      return Failure.CONFLICT;
    }
    return state.equals("57014") ? Failure.CANCELLED : Failure.ORDINARY;
  }
}
