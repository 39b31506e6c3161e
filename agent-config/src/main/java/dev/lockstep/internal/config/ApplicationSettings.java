package dev.lockstep.internal.config;

import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * The settings among a running Spring application's properties. A driver cannot tell which
 * application asks for a connection, so of several the one that started last counts.
 */
public final class ApplicationSettings {
  private static final String SOURCE = "the application's properties";
  private static final ApplicationSettings NONE = new ApplicationSettings(List.of(), List.of());

  /** One for each running application, the latest first. */
  private static final Deque<ApplicationSettings> running = new ConcurrentLinkedDeque<>();

  /** Those that Spring ranks below the system properties, as its files are. */
  final List<SettingLine> ordinary;

  /** Those that it ranks above, as the command line is. */
  final List<SettingLine> overriding;

  private volatile boolean started;

  private ApplicationSettings(List<SettingLine> ordinary, List<SettingLine> overriding) {
    this.ordinary = ordinary;
    this.overriding = overriding;
  }

  /** Checks the settings, and puts them in force for new connections until {@link #stopped}. */
  public static ApplicationSettings starting(
      Map<String, String> ordinary, Map<String, String> overriding) throws SettingsException {
    ApplicationSettings settings =
        new ApplicationSettings(
            SettingLine.parseAll(ordinary, SOURCE), SettingLine.parseAll(overriding, SOURCE));
    running.addFirst(settings);
    return settings;
  }

  /** Whether an application is starting, and so may yet create its tables. */
  public static boolean anyStarting() {
    return running.stream().anyMatch(each -> !each.started);
  }

  public static boolean anyRunning() {
    return !running.isEmpty();
  }

  static ApplicationSettings current() {
    return Objects.requireNonNullElse(running.peekFirst(), NONE);
  }

  /** Whether these take the place of different ones, whose application is still running. */
  public boolean displacesOthers() {
    return running.stream()
        .filter(other -> !other.ordinary.isEmpty() || !other.overriding.isEmpty())
        .anyMatch(
            other -> !ordinary.equals(other.ordinary) || !overriding.equals(other.overriding));
  }

  public void started() {
    started = true;
  }

  public void stopped() {
    running.remove(this);
  }
}
