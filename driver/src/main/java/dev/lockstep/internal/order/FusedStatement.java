package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.WriteText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement's parts, and how fusing it has gone across the process. A fused batch that has to
 * be undone costs double, so a statement to which that happens often is fused ever more rarely.
 */
final class FusedStatement {
  /** The most characters of all the statements, each counted as at least a thousand. */
  private static final int MAX_CHARACTERS = 4_000_000;

  /** How many successes make up for one miss. */
  private static final int MISS = 4;

  /** At worst, one batch in two to this power is tried. */
  private static final int MAX_DOUBLINGS = 10;

  private static final BoundedCache<List<Object>, FusedStatement> statements =
      new BoundedCache<>(MAX_CHARACTERS, statement -> statement.weight);

  /** Null if the statement cannot be fused. */
  final @Nullable WriteText text;

  private final int weight;
  private int debt;
  private int toSkip;

  private FusedStatement(Shape shape, List<String> key) {
    text = WriteText.of(shape, key);
    weight = Math.max(1_000, shape.text().length());
  }

  /** The statement whose WHERE gives these columns of the key. */
  static FusedStatement of(String server, Shape shape, List<String> key) {
    List<Object> name = List.of(server, shape, key);
    FusedStatement known = statements.get(name);
    return known != null ? known : statements.add(name, new FusedStatement(shape, key));
  }

  /** Whether to try fusing the next batch. */
  synchronized boolean takeTurn() {
    if (toSkip == 0) {
      return true;
    }
    toSkip--;
    return false;
  }

  synchronized void succeeded() {
    debt = Math.max(0, debt - 1);
  }

  synchronized void missed() {
    debt = Math.min(debt + MISS, MISS * MAX_DOUBLINGS);
    toSkip = debt > MISS ? (1 << (debt / MISS)) - 1 : 0;
  }
}
