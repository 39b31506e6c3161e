package dev.lockstep.internal.contention;

import dev.lockstep.internal.sql.Shape;
import org.jspecify.annotations.Nullable;

/** Names a code path: its database, its first statement, and Spring's name for its transactions. */
public final class PathId {
  private final String server;
  private final long firstStatement;

  /** The {@code @Transactional} method; or nothing. */
  public final String method;

  /** The path of the transaction that this thread is beginning with this statement. */
  public PathId(String server, Shape first) {
    this.server = server;
    firstStatement = first.pattern();
    method = SpringTransactionName.current();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PathId
        && firstStatement == ((PathId) other).firstStatement
        && method.equals(((PathId) other).method)
        && server.equals(((PathId) other).server);
  }

  @Override
  public int hashCode() {
    return 31 * (31 * Long.hashCode(firstStatement) + method.hashCode()) + server.hashCode();
  }
}
