package dev.lockstep.spring;

import dev.lockstep.LockstepDriver;
import dev.lockstep.internal.config.MethodPattern;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.config.Sources;
import dev.lockstep.internal.session.LiveSettings;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Reads, before any bean or connection exists, the settings that the application's connections will
 * have: those of all, and those in a data source's URL or its pool's properties.
 */
final class DataSourceSettings {
  private static final String RERUN = "lockstep.rerun";
  private static final String SETTING = "(lockstep\\.[^\\s=;\\]]+)";

  /** A property under another name may be one that no pool uses. */
  private static final Pattern DATA_SOURCE_KEY = Pattern.compile(".*data[-_]?source.*");

  static final Pattern URL_KEY = Pattern.compile("(?i).*url");
  private static final Pattern IN_URL = Pattern.compile("(?i)" + SETTING);

  /** An entry in a pool's map of connection properties. */
  private static final Pattern MAP_KEY = Pattern.compile("(?i)(.+)[.\\[]" + SETTING + "]?");

  /** A pool's connection properties as one text, with semicolons between them. */
  private static final Pattern LIST_KEY = Pattern.compile("(?i).*connection[-_]?properties");

  private static final Pattern IN_LIST = Pattern.compile("(?i)" + SETTING + "\\s*=([^;]*)");

  private final ConfigurableEnvironment environment;
  private final Set<MethodPattern> rerun = new LinkedHashSet<>();
  private boolean anyDataSourceIsSound;
  private boolean anyForAll;

  private DataSourceSettings(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  /** A mistake that would fail the connections stops the application from starting. */
  static DataSourceSettings read(ConfigurableEnvironment environment) {
    Set<String> keys = new LinkedHashSet<>(List.of("spring.datasource.url"));
    keys.addAll(PoolProperties.keys(environment));
    DataSourceSettings settings = new DataSourceSettings(environment);
    keys.forEach(settings::search);
    try {
      settings.anyForAll = !settings.load(Map.of()).isEmpty();
    } catch (SettingsException mistake) {
      // A data source can be sound all the same: it may name another file, or switch Lockstep off.
      if (!settings.anyDataSourceIsSound) {
        throw SpringSettings.startFailure(mistake);
      }
    }
    return settings;
  }

  /**
   * Every pattern that a connection's {@code lockstep.rerun} may hold. They only choose the methods
   * to watch: after a deadlock, the settings of its own connection decide.
   */
  Set<MethodPattern> rerun() {
    return rerun;
  }

  /** Whether there is any setting, for all data sources or for one. */
  boolean hasAny() {
    return anyForAll || anyDataSourceIsSound;
  }

  private void search(String key) {
    Matcher entry = MAP_KEY.matcher(key);
    boolean inMap = entry.matches();
    String owner = (inMap ? entry.group(1) : key).toLowerCase(Locale.ROOT);
    boolean used =
        DATA_SOURCE_KEY.matcher(owner).matches() && (!inMap || owner.endsWith("properties"));
    try {
      Map<String, String> properties = new HashMap<>();
      if (inMap) {
        properties.put(entry.group(2), environment.getProperty(key, ""));
      } else if (URL_KEY.matcher(key).matches()) {
        anyDataSourceIsSound |= searchUrl(environment.getProperty(key, "")) && used;
      } else if (LIST_KEY.matcher(key).matches()) {
        IN_LIST
            .matcher(environment.getProperty(key, ""))
            .results()
            .forEach(pair -> properties.put(pair.group(1), pair.group(2)));
      }
      if (!properties.isEmpty()) {
        load(properties);
        anyDataSourceIsSound |= used;
      }
    } catch (SettingsException mistake) {
      if (used) {
        throw SpringSettings.startFailure(mistake);
      }
    } catch (SQLException | RuntimeException unreadable) {
      // Nobody may use this property. If a pool does, it fails with the same error.
    }
  }

  /** Returns whether the URL has settings. */
  private boolean searchUrl(String url) throws SQLException, SettingsException {
    if (!url.startsWith(LockstepDriver.URL_PREFIX) || !IN_URL.matcher(url).find()) {
      return false;
    }
    try {
      for (DriverPropertyInfo property : new LockstepDriver().getPropertyInfo(url, null)) {
        if (RERUN.equals(property.name)) {
          rerun.addAll(MethodPattern.parseAll(property.value).orElseThrow());
        }
      }
    } catch (SQLException e) {
      if (e.getCause() instanceof SettingsException) {
        throw (SettingsException) e.getCause();
      }
      throw e;
    }
    return true;
  }

  private Sources load(Map<String, String> connectionProperties) throws SettingsException {
    Sources sources = Sources.read(connectionProperties, Map.of());
    rerun.addAll(LiveSettings.of(sources).configured().rerun());
    return sources;
  }
}
