package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Database;
import dev.lockstep.internal.dialect.Database.KnownDriver;
import dev.lockstep.internal.dialect.Dialects;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@code jdbc:lockstep:} URL, taken apart into the vendor's URL and Lockstep's settings. */
final class LockstepUrl {
  private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][\\w-]{0,30}):");
  private static final Pattern SETTING = Pattern.compile("(?i)[?&;]\\s*lockstep\\.[^=?&;/]*=");

  /** The word after {@code jdbc:} in the vendor's URL: the only part that is safe to show. */
  final String scheme;

  /** Exactly as it was given, less the prefix and Lockstep's settings. */
  final String vendorUrl;

  final @Nullable KnownDriver knownDriver;
  final Map<String, String> settings = new HashMap<>();
  private final boolean usesQuery;

  LockstepUrl(String url) throws SQLException {
    String rest = url.substring(LockstepDriver.URL_PREFIX.length());
    List<KnownDriver> drivers = Dialects.all(Database::drivers);
    Matcher start = SCHEME.matcher(rest);
    if (!start.lookingAt() || Set.of("jdbc", "lockstep").contains(start.group(1))) {
      throw ConnectFailure.because(
          "After jdbc:lockstep: comes the vendor's URL without its jdbc:, as in jdbc:lockstep:"
              + drivers.get(0).scheme
              + "://db/shop.");
    }
    scheme = start.group(1);
    knownDriver =
        drivers.stream().filter(known -> known.scheme.equals(scheme)).findFirst().orElse(null);
    usesQuery = knownDriver == null ? rest.contains("?") : knownDriver.separator == '?';
    vendorUrl = "jdbc:" + (usesQuery ? takeFromQuery(rest) : takeFromList(rest));
    if (SETTING.matcher(vendorUrl).find()) {
      throw ConnectFailure.because(
          "A setting in the URL follows the wrong separator. This database's parameters go like "
              + (usesQuery ? "?a=1&lockstep.retry=false" : ";a=1;lockstep.retry=false"));
    }
  }

  private String takeFromQuery(String url) throws SQLException {
    int query = url.indexOf('?');
    if (query < 0) {
      return url;
    }
    List<String> kept = take(List.of(url.substring(query + 1).split("&", -1)));
    return url.substring(0, query) + (kept.isEmpty() ? "" : "?" + String.join("&", kept));
  }

  /** A list of parameters, in which a backslash escapes the next character. */
  private String takeFromList(String url) throws SQLException {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < url.length(); i += url.charAt(i) == '\\' ? 2 : 1) {
      if (url.charAt(i) == ';') {
        parts.add(url.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(url.substring(start));
    return String.join(";", take(parts));
  }

  /** Takes Lockstep's parameters and returns the others. */
  private List<String> take(List<String> parameters) throws SQLException {
    List<String> kept = new ArrayList<>();
    for (String parameter : parameters) {
      if (Settings.isLockstepKey(parameter)) {
        String[] pair = parameter.split("=", 2);
        settings.put(decode(pair[0]), pair.length == 2 ? decode(pair[1]) : "");
      } else {
        kept.add(parameter);
      }
    }
    return kept;
  }

  private String decode(String text) throws SQLException {
    try {
      return usesQuery ? URLDecoder.decode(text, UTF_8) : text;
    } catch (IllegalArgumentException quotesTheUrl) {
      throw ConnectFailure.because(
          "A setting in the URL has a bad % escape. Write a percent sign as %25.");
    }
  }
}
