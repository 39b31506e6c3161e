package dev.lockstep.internal.report;

import dev.lockstep.internal.config.MethodPattern;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.log.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Those who can call a method again after a deadlock: one for each running Spring context. */
public final class Rerunners {
  private static final Log log = Log.of("spring");
  private static final List<Rerunner> all = new CopyOnWriteArrayList<>();

  /** Watches the methods that some patterns name. */
  public interface Rerunner {
    boolean watches(MethodPattern pattern);

    /** Called on the thread that lost the deadlock. Returns true if it will report the outcome. */
    boolean claim(LostTransaction deadlock);
  }

  private Rerunners() {}

  public static void add(Rerunner rerunner) {
    all.add(rerunner);
  }

  public static void remove(Rerunner rerunner) {
    all.remove(rerunner);
  }

  static boolean offer(LostTransaction deadlock) {
    return all.stream().anyMatch(rerunner -> rerunner.claim(deadlock));
  }

  static void warnOfUnwatched(Settings settings) {
    for (MethodPattern pattern : settings.rerun()) {
      if (all.stream().noneMatch(rerunner -> rerunner.watches(pattern)) && log.once(pattern)) {
        log.warn(
            "lockstep.rerun names "
                + pattern
                + ", which has no effect unless a Spring Boot application finds it as it starts."
                + " None has so far. If you have just added it, restart. If the data source is set up in code, put the setting in"
                + " lockstep.properties on the class path.");
      }
    }
  }
}
