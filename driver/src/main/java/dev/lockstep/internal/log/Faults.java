package dev.lockstep.internal.log;

/**
 * Keeps every failure of reporting or learning, a broken log appender's included, from the
 * application.
 */
public final class Faults {
  private static final Log log = Log.of("report");

  private Faults() {}

  public static void guard(Runnable work) {
    try {
      work.run();
    } catch (Throwable fault) {
      note(fault);
    }
  }

  /** Warns once for each class of fault, without its message, which may quote values. */
  public static void note(Throwable fault) {
    try {
      String name = fault.getClass().getName();
      if (log.once(name)) {
        StackTraceElement[] stack = fault.getStackTrace();
        log.warn(
            "Lockstep's reporting or learning failed with "
                + name
                + (stack.length == 0 ? "" : " at " + stack[0])
                + ". No statement failed for it, but a report or a rule may be missing.");
      }
    } catch (Throwable logIsBroken) {
      // There is nowhere left to say so.
    }
  }
}
