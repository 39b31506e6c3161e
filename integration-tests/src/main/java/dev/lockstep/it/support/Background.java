package dev.lockstep.it.support;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Work on a daemon thread of its own. Waiting for it always has a time limit. */
public final class Background<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  private Background(Callable<T> work) {
    task = new FutureTask<>(work);
    thread = new Thread(task, "test-background");
    thread.setDaemon(true);
  }

  /** Work with no result. */
  @FunctionalInterface
  public interface Work {
    void run() throws Exception;
  }

  /** The work of one of several threads, numbered from 0. */
  @FunctionalInterface
  public interface Worker {
    void run(int number) throws Exception;
  }

  public static <T> Background<T> call(Callable<T> work) {
    Background<T> background = new Background<>(work);
    background.thread.start();
    return background;
  }

  public static Background<Boolean> run(Work work) {
    return call(
        () -> {
          work.run();
          return true;
        });
  }

  /** Starts the threads together, waits for them all, and throws the first one's failure. */
  public static void inParallel(int threads, Duration limit, Worker worker) throws Exception {
    CountDownLatch ready = new CountDownLatch(threads);
    List<Background<Boolean>> all =
        IntStream.range(0, threads)
            .mapToObj(
                number ->
                    run(
                        () -> {
                          ready.countDown();
                          ready.await();
                          worker.run(number);
                        }))
            .toList();
    long start = System.nanoTime();
    try {
      for (Background<Boolean> one : all) {
        one.join(limit.minusNanos(System.nanoTime() - start));
      }
    } finally {
      all.forEach(Background::interrupt);
    }
  }

  /** Returns the work's result, or throws what it threw. */
  public T join() throws Exception {
    return join(Await.PATIENCE);
  }

  public T join(Duration limit) throws Exception {
    try {
      return task.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    } catch (TimeoutException e) {
      AssertionError stuck = new AssertionError("Background work is still running here", e);
      stuck.setStackTrace(thread.getStackTrace());
      throw stuck;
    }
  }

  /** Returns what the work threw, and fails if it threw nothing. */
  public Exception failure() {
    try {
      join();
    } catch (Exception thrown) {
      return thrown;
    }
    throw new AssertionError("Expected the background work to fail");
  }

  public boolean isDone() {
    return task.isDone();
  }

  /** Whether the thread is parked in this process, as at a gate, and not reading a socket. */
  public boolean isParked() {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  public void interrupt() {
    thread.interrupt();
  }
}
