package dev.lockstep.spring;

import dev.lockstep.LockstepDriver;
import dev.lockstep.internal.dialect.Dialects;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/** The properties that Boot and its pools would derive from a vendor's URL, for a Lockstep one. */
final class PoolProperties {
  private static final String MAIN = "spring.datasource";
  private static final String DRUID = MAIN + ".druid";

  /** The pools' own URLs. Their properties beat the main ones, a leftover driver class included. */
  private static final List<String> POOL_URLS =
      List.of(MAIN + ".hikari.jdbc-url", DRUID + ".url", MAIN + ".tomcat.url", MAIN + ".dbcp2.url");

  /**
   * The URL of any data source, such as {@code app.datasource.orders.jdbc-url}. Maps of {@code
   * properties} go to other libraries, which may refuse a key that they do not know.
   */
  private static final Pattern URL_KEY =
      Pattern.compile("(?i)(?!.*properties)(.*data-?source.*)\\.(?:url|jdbc-?url)");

  private final ConfigurableEnvironment environment;
  private final Map<String, Object> derived = new HashMap<>();

  PoolProperties(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  Map<String, Object> derive() {
    String mainUrl = read(MAIN + ".url");
    nameDriver(MAIN, mainUrl);
    nameDriver("spring.flyway", read("spring.flyway.url"));
    nameDriver("spring.liquibase", read("spring.liquibase.url"));
    for (String key : POOL_URLS) {
      nameDriver(key.substring(0, key.lastIndexOf('.')), readOr(key, mainUrl));
    }
    for (String key : keys(environment)) {
      Matcher urlKey = URL_KEY.matcher(key);
      if (urlKey.matches()) {
        nameDriver(urlKey.group(1), read(key));
      }
    }
    describeToDruid(readOr(DRUID + ".url", mainUrl));
    for (Map.Entry<String, String> user : Dialects.all(known -> known.embeddedUsers().entrySet())) {
      if (mainUrl.startsWith(LockstepDriver.URL_PREFIX + user.getKey())) {
        setIfAbsent(MAIN + ".username", user.getValue());
      }
    }
    return derived;
  }

  /** The key of every property that its source can list. */
  static Set<String> keys(ConfigurableEnvironment environment) {
    Set<String> keys = new LinkedHashSet<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource) {
        Collections.addAll(keys, ((EnumerablePropertySource<?>) source).getPropertyNames());
      }
    }
    return keys;
  }

  private void nameDriver(String prefix, String url) {
    if (url.startsWith(LockstepDriver.URL_PREFIX)) {
      derived.put(prefix + ".driver-class-name", LockstepDriver.class.getName());
    }
  }

  /** The pool of Druid's starter learns its URL too late for {@link DruidPools} to see it. */
  private void describeToDruid(String url) {
    DruidPools.propertiesFor(url)
        .forEach(
            (name, value) -> {
              String key = DRUID + "." + name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
              if (read(key.replace("-class-name", "")).isEmpty()) {
                setIfAbsent(key, value);
              }
            });
  }

  private void setIfAbsent(String key, String value) {
    if (read(key).isEmpty()) {
      derived.put(key, value);
    }
  }

  private String readOr(String key, String fallback) {
    String value = read(key);
    return value.isEmpty() ? fallback : value;
  }

  /** Unlike getProperty, this does not fail on a placeholder in a property that nobody uses. */
  String read(String key) {
    return environment.resolvePlaceholders("${" + key + ":}");
  }
}
