package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.config.Sources;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.metrics.Metrics;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings of all the connections whose sources say the same, kept up with the file that {@code
 * lockstep.config} names. Whoever asks for them reads the file, once a second at most.
 */
public final class LiveSettings {
  private static final Log log = Log.of("driver");
  private static final long INTERVAL = TimeUnit.SECONDS.toNanos(1);
  private static final Settings OFF = Settings.switchedOff();

  /** A file that changed so lately may be half written. */
  private static final long UNSETTLED_MILLIS = 250;

  /** Past this many, the least recently used is forgotten. Its open connections keep it. */
  private static final int MAX_SHARED = 1_000;

  private static final Map<Sources, LiveSettings> shared = new LinkedHashMap<>(16, 0.75f, true);

  private final Sources sources;
  private final @Nullable String file;
  private final ReentrantLock reading = new ReentrantLock();
  private volatile Settings inForce;
  private volatile long readAt = System.nanoTime();
  private volatile boolean used;
  private volatile @Nullable SettingsException mistake;
  private long mistakeSavedAt;
  private boolean putOff;

  private LiveSettings(Sources sources) throws SettingsException {
    this.sources = sources;
    file = sources.file();
    try {
      inForce = sources.load(LiveSettings::warnOnce);
    } catch (SettingsException e) {
      inForce = sources.loadOnlyEnabled();
      if (file == null || inForce.enabled()) {
        throw e;
      }
      logMistake(e, new File(file).lastModified());
    }
  }

  /**
   * Throws a mistake in the file only if these sources have never given good settings, and do not
   * switch Lockstep off.
   */
  public static LiveSettings of(Sources sources) throws SettingsException {
    synchronized (shared) {
      LiveSettings known = shared.get(sources);
      if (known != null) {
        return known;
      }
    }
    LiveSettings fresh = new LiveSettings(sources);
    synchronized (shared) {
      if (shared.size() >= MAX_SHARED) {
        shared.remove(shared.keySet().iterator().next());
      }
      return shared.computeIfAbsent(sources, unused -> fresh);
    }
  }

  /** Those that a connection has asked for. */
  public static List<LiveSettings> inUse() {
    synchronized (shared) {
      return shared.values().stream().filter(each -> each.used).collect(Collectors.toList());
    }
  }

  /** Counts none as in use until a connection asks for it again, as each transaction does. */
  public static void forgetUse() {
    inUse().forEach(each -> each.used = false);
  }

  /** For a connection. The same object for as long as nothing has changed. */
  public Settings current() {
    if (!used) {
      used = true;
    }
    return peek();
  }

  /** Like {@link #current}, for a caller that is no connection. */
  public Settings peek() {
    Settings configured = configured();
    return Metrics.SHARED.mainSwitch.isOn() ? configured : OFF;
  }

  /** Like {@link #current}, whatever the switch in JMX says. */
  public Settings configured() {
    // Nobody waits for another's reading, so a file system that hangs holds up only one thread.
    if (file != null && System.nanoTime() - readAt > INTERVAL && reading.tryLock()) {
      try {
        String path = file;
        Faults.guard(() -> readAgain(path));
      } finally {
        readAt = System.nanoTime();
        reading.unlock();
      }
    }
    return inForce;
  }

  /** What was wrong with the file when it was last read; null if nothing was. */
  public @Nullable SettingsException mistake() {
    return mistake;
  }

  /** Whether Lockstep is off, and no change of a file could switch it on. */
  public boolean isOffForGood() {
    return file == null && !inForce.enabled();
  }

  private void readAgain(String path) {
    long savedAt = new File(path).lastModified();
    // Only once in a row, so that a file which is rewritten all the time is still read.
    putOff = !putOff && Math.abs(System.currentTimeMillis() - savedAt) < UNSETTLED_MILLIS;
    if (putOff) {
      return;
    }
    try {
      Settings read = sources.load(LiveSettings::warnOnce);
      boolean changed = !read.equals(inForce);
      boolean mended = mistake != null;
      inForce = changed ? read : inForce;
      mistake = null;
      if (changed || mended) {
        log.info("Lockstep read " + path + " again, and now runs with " + describe(read) + ".");
      }
    } catch (SettingsException e) {
      Settings rest = sources.switchedOffFrom(inForce);
      boolean changed = !rest.equals(inForce);
      inForce = changed ? rest : inForce;
      // Each save is answered, or its author would think that it had taken effect.
      SettingsException last = mistake;
      boolean same = last != null && Objects.equals(e.getMessage(), last.getMessage());
      if (changed || savedAt != mistakeSavedAt || !same) {
        logMistake(e, savedAt);
      }
    }
  }

  private void logMistake(SettingsException e, long savedAt) {
    mistake = e;
    mistakeSavedAt = savedAt;
    String state = inForce.enabled() ? "runs with " + describe(inForce) : "is off";
    String message =
        "Lockstep "
            + state
            + ". Until this is mended it keeps the last good settings, but obeys enabled=false: "
            + e.getMessage();
    log.error(message);
  }

  static String describe(Settings settings) {
    List<String> differences = settings.differences();
    return differences.isEmpty()
        ? "the default settings"
        : LogText.oneLine(String.join(", ", differences));
  }

  private static void warnOnce(String warning) {
    if (log.once(warning)) {
      log.warn(warning);
    }
  }
}
