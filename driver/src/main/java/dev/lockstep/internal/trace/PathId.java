package dev.lockstep.internal.trace;

import dev.lockstep.internal.diagnosis.CallSite;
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

  /** Its Spring name if that is a method which this thread is in; otherwise nothing. */
  public String runningMethod() {
    return CallSite.isRunning(method) ? method : "";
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
