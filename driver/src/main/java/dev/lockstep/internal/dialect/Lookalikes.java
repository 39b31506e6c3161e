package dev.lockstep.internal.dialect;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Servers that speak a known database's protocol and give its name, but are another product.
 *
 * <p>These are tested with stand-ins that answer as their manuals, source or issue trackers say.
 * Behind a proxy, the version that the proxy announces counts: OceanBase's says 5.6.25, which is
 * too old.
 */
public final class Lookalikes {
  /** True builds append whatever their makers like to a version, so the others are listed. */
  private static final Pattern NAMES =
      Pattern.compile(
          "(?i)TiDB|OceanBase|Vitess|PlanetScale|TDDL|SingleStore|MemSQL|Doris|StarRocks"
              + "|ShardingSphere|Mycat|ClickHouse|Xpand|Dolt");

  private Lookalikes() {}

  /** Why no dialect fits, if the server's description names one of them; otherwise null. */
  public static @Nullable String misfitIn(String description) {
    Matcher name = NAMES.matcher(description);
    return name.find() ? misfit(name.group()) : null;
  }

  public static String misfit(String product) {
    return "the server is " + product + ", whose locks and errors Lockstep does not know";
  }
}
