package dev.lockstep.internal.dialect;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reduces a JDBC URL to the part that says where it leads. */
public final class ServerAddress {
  private static final Pattern SCHEME = Pattern.compile("^jdbc:[^:]+:");
  private static final Pattern USER_INFO = Pattern.compile("(?<=//|,|\\[)[^/,?]*@");
  private static final Pattern HOST_CREDENTIAL =
      Pattern.compile("(?i)(?<=[(,])\\s*(user|\\w*password\\d?)\\s*=[^,)]*");
  private static final Pattern ADDRESS_PARAMETER =
      Pattern.compile(
          Dialects.all(Database::addressParameters).stream()
              .map(Pattern::quote)
              .collect(
                  Collectors.joining(
                      "|",
                      "(?i)(host|port|dbname|unixSocketPath|unixSocketFile|cloudSqlInstance|",
                      ")=.*")));

  private ServerAddress() {}

  /** Drops the scheme, the default port, credentials, and parameters that name no address. */
  public static String of(@Nullable String url, int defaultPort) {
    String bare = SCHEME.matcher(String.valueOf(url)).replaceFirst("");
    bare = HOST_CREDENTIAL.matcher(bare).replaceAll("");
    String[] parts = USER_INFO.matcher(bare).replaceAll("").split("[?&;]", -1);
    String address = parts[0].replaceAll(":" + defaultPort + "(?=[/,]|$)", "");
    return Arrays.stream(parts, 1, parts.length)
        .filter(parameter -> ADDRESS_PARAMETER.matcher(parameter).matches())
        .sorted()
        .map(parameter -> ";" + parameter)
        .collect(Collectors.joining("", address, ""));
  }
}
