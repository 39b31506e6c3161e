package dev.lockstep.spring;

import dev.lockstep.internal.config.ApplicationSettings;
import dev.lockstep.internal.config.Setting;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.session.LiveSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;

/** Hands the {@code lockstep.*} keys among an application's properties to the driver. */
final class SpringSettings {
  private static final Log log = Log.of("spring");
  private static final String BEAN = "lockstepSettings";
  private static final Pattern LIST_ITEM = Pattern.compile("\\[\\d+]$");

  private SpringSettings() {}

  /** A mistake in them stops the application from starting. */
  static void publish(ConfigurableApplicationContext context) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    if (beans.containsLocalBean(BEAN) || !(beans instanceof DefaultSingletonBeanRegistry)) {
      return;
    }
    ApplicationSettings settings = read(context.getEnvironment());
    beans.registerSingleton(BEAN, settings);
    ((DefaultSingletonBeanRegistry) beans).registerDisposableBean(BEAN, () -> stopped(settings));
    ApplicationListener<ApplicationEvent> started =
        event -> {
          if (event instanceof ContextRefreshedEvent && context.equals(event.getSource())) {
            settings.started();
          }
        };
    context.addApplicationListener(started);
    if (settings.displacesOthers()) {
      log.warn(
          "Another running Spring application has different lockstep.* properties. Its new"
              + " connections get this one's until this one stops. To keep the two apart, put the"
              + " settings in their URLs.");
    }
  }

  /** After a restart in the same JVM, the view must not show the settings from before it. */
  private static void stopped(ApplicationSettings settings) {
    settings.stopped();
    if (!ApplicationSettings.anyRunning()) {
      LiveSettings.forgetUse();
    }
  }

  private static ApplicationSettings read(ConfigurableEnvironment environment) {
    Map<String, String> ordinary = new TreeMap<>();
    Map<String, String> overriding = new TreeMap<>();
    Map<String, String> rank = overriding;
    Set<String> seen = new HashSet<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      String name = source.getName();
      // The driver reads these two itself.
      if (name.equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)
          || name.equals(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME)) {
        rank = ordinary;
      } else if (source instanceof EnumerablePropertySource) {
        for (Map.Entry<String, String> line :
            linesOf((EnumerablePropertySource<?>) source).entrySet()) {
          if (seen.add(line.getKey())) {
            rank.put(line.getKey(), environment.resolveRequiredPlaceholders(line.getValue()));
          }
        }
      }
    }
    try {
      return ApplicationSettings.starting(ordinary, overriding);
    } catch (SettingsException e) {
      throw startFailure(e);
    }
  }

  static IllegalStateException startFailure(SettingsException mistake) {
    return new IllegalStateException("Lockstep: " + mistake.getMessage(), mistake);
  }

  /** The items of a list are joined with commas. */
  private static Map<String, String> linesOf(EnumerablePropertySource<?> source) {
    Map<String, String> lines = new HashMap<>();
    for (String name : source.getPropertyNames()) {
      if (Settings.isLockstepKey(name)) {
        String key = keyOf(LIST_ITEM.matcher(name).replaceFirst(""));
        String value = Objects.toString(source.getProperty(name), "");
        if (!value.isEmpty() || !isEmptyBlock(key)) {
          lines.merge(key, value, (first, second) -> first + "," + second);
        }
      }
    }
    return lines;
  }

  /** YAML makes a key of a heading whose lines have all been commented out. */
  private static boolean isEmptyBlock(String key) {
    return (key + ".").startsWith("lockstep.table.")
        && Setting.all().stream().noneMatch(setting -> key.endsWith("." + setting.name()));
  }

  /** Undoes the spellings that Boot allows: brackets, camel case and underscores. */
  private static String keyOf(String name) {
    String key = name.toLowerCase(Locale.ROOT).replaceAll("\\.?\\[", ".").replace("]", "");
    int start = key.lastIndexOf('.') + 1;
    String last = key.substring(start).replaceAll("[-_]", "");
    for (Setting<?> setting : Setting.all()) {
      if (setting.name().replace("-", "").equals(last)) {
        return key.substring(0, start) + setting.name();
      }
    }
    return key;
  }
}
