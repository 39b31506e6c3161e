package dev.lockstep.internal.dialect;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** Hashes the names of advisory locks, so that they fit the server and clash with no others. */
public final class LockNames {
  private static final String PREFIX = "lockstep:";

  /** With the prefix and 48 hexadecimal digits, a name is within MySQL's 64 characters. */
  private static final int TEXT_BYTES = 24;

  private LockNames() {}

  public static String text(String scope, String name) {
    return PREFIX + new BigInteger(1, hash(scope, name), 0, TEXT_BYTES).toString(16);
  }

  public static long number(String scope, String name) {
    return ByteBuffer.wrap(hash(scope, name)).getLong();
  }

  private static byte[] hash(String scope, String name) {
    try {
      return MessageDigest.getInstance("SHA-256")
          .digest((PREFIX + scope + '\0' + name).getBytes(StandardCharsets.UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }

  /**
   * An expression that makes these tries in order, and gives the number before the first to fail.
   */
  public static String untilOneFails(List<String> tries) {
    StringBuilder sql = new StringBuilder("CASE");
    for (int i = 0; i < tries.size(); i++) {
      sql.append(" WHEN (").append(tries.get(i)).append(") IS NOT TRUE THEN ").append(i);
    }
    return sql + " ELSE " + tries.size() + " END";
  }
}
