package dev.lockstep.spring;

import dev.lockstep.internal.report.LostTransaction;
import dev.lockstep.internal.transaction.Refusal;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One run of a named method, and the judge of whether another may follow.
 *
 * <p>A run that starts a transaction registers with it, so a deadlock on this thread finds the run
 * unless Spring has suspended that transaction for another. The method may still use other
 * connections. The one that lost the deadlock is the transaction's own if its transaction ends
 * while the manager is completing: after every callback that comes before that, and before any that
 * comes after. This needs no knowledge of the manager, the pool or what wraps them.
 */
final class MethodRun {
  private static final String CAUGHT = "the deadlock was caught, and was not what ended the method";

  private final MethodNames names;
  private final Method method;
  private final int number;
  private final List<Object> earlierSessions = OpenSessions.bound();

  private boolean hadEntities;
  private boolean over;

  /** The latest; any before it has been reported. */
  private @Nullable LostTransaction deadlock;

  private boolean endedBeforeCompletion;

  /** Why the transaction's ending forbids a rerun; null once it is known to allow one. */
  private @Nullable String badEnding = "its transaction did not end";

  /** The first run has the number 1. */
  MethodRun(MethodNames names, Method method, int number) {
    this.names = names;
    this.method = method;
    this.number = number;
  }

  /** The run that started this thread's present transaction. */
  static @Nullable MethodRun current() {
    if (TransactionSynchronizationManager.isSynchronizationActive()) {
      for (TransactionSynchronization each :
          TransactionSynchronizationManager.getSynchronizations()) {
        if (each instanceof FirstCallback && !((FirstCallback) each).run().over) {
          return ((FirstCallback) each).run();
        }
      }
    }
    return null;
  }

  void enteredTransaction() {
    if (TransactionSynchronizationManager.isSynchronizationActive() && startedTransaction()) {
      hadEntities = OpenSessions.mayHoldEntities(earlierSessions);
      TransactionSynchronizationManager.registerSynchronization(new FirstCallback());
      TransactionSynchronizationManager.registerSynchronization(new LastCallback());
    }
  }

  private static boolean startedTransaction() {
    try {
      return TransactionAspectSupport.currentTransactionStatus().isNewTransaction();
    } catch (NoTransactionException reactive) {
      return false;
    }
  }

  boolean claim(LostTransaction lost) {
    if (!names.isNamed(method, lost.settings.rerun())) {
      return false;
    }
    giveUp(CAUGHT);
    deadlock = lost;
    return true;
  }

  void returned() {
    over = true;
    giveUp(CAUGHT);
  }

  /** Returns true, after the backoff, if the method that threw this is to be called again. */
  boolean prepareRerun(Throwable failure) {
    over = true;
    LostTransaction lost = deadlock;
    if (lost == null) {
      return false;
    }
    String obstacle = obstacle(lost, failure);
    if (obstacle == null && !pause(lost.settings.retryPauseNanos(number))) {
      obstacle = "the thread was interrupted";
    }
    if (obstacle != null) {
      giveUp(obstacle);
      return false;
    }
    lost.rerun(names.describe(method));
    return true;
  }

  private @Nullable String obstacle(LostTransaction lost, Throwable failure) {
    if (!Causes.overlap(failure, lost.exception)) {
      return CAUGHT;
    } else if (badEnding != null) {
      return badEnding;
    } else if (hadEntities) {
      return "its EntityManager was opened earlier, as by open-in-view, and may have held entities,"
          + " which the rollback has detached";
    } else if (lost.refusal() == Refusal.INTERRUPTED) {
      return "the call had been given up";
    } else if (lost.refusal() == Refusal.ATTEMPTS_EXHAUSTED
        || number > lost.settings.retryAttempts()) {
      return "lockstep.retry-attempts is used up";
    }
    return null;
  }

  private void giveUp(String reason) {
    if (deadlock != null) {
      deadlock.notRerun(names.describe(method), reason);
      deadlock = null;
    }
  }

  private static boolean pause(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !Thread.currentThread().isInterrupted();
  }

  private @Nullable String judgeEnding(LostTransaction lost, int status) {
    if (status == TransactionSynchronization.STATUS_COMMITTED) {
      return "its transaction had committed";
    } else if (endedBeforeCompletion || !lost.hasEnded()) {
      return "the deadlock was not in its own transaction";
    }
    // Spring calls any failed commit unknown, but one that lost a deadlock is known to have failed.
    return status == TransactionSynchronization.STATUS_ROLLED_BACK || lost.undidCommit
        ? null
        : "its transaction is not known to have been rolled back";
  }

  private final class FirstCallback implements TransactionSynchronization {
    MethodRun run() {
      return MethodRun.this;
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    /** Whatever the commit goes on to throw, an earlier deadlock did not prevent it. */
    @Override
    public void beforeCommit(boolean readOnly) {
      giveUp("Spring went on to commit, as the deadlock was caught or its rules allow that");
    }

    @Override
    public void afterCompletion(int status) {
      if (deadlock != null) {
        badEnding = judgeEnding(deadlock, status);
      }
    }
  }

  private final class LastCallback implements TransactionSynchronization {
    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE;
    }

    @Override
    public void beforeCompletion() {
      endedBeforeCompletion = deadlock != null && deadlock.hasEnded();
    }
  }
}
