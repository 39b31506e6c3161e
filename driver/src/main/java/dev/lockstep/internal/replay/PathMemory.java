package dev.lockstep.internal.replay;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.contention.PathId;
import dev.lockstep.internal.sql.ColumnWrites;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Reading;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What Replay remembers of one code path, across the process. It keeps no values. */
final class PathMemory {
  private static final int MAX_PATHS = 1_000;

  /** A path with more writes than this, or more locking statements, has no guarded counter. */
  private static final int MAX_STATEMENTS = 64;

  /** Nor has one whose writes name more tables, columns and values than this, in all. */
  private static final int MAX_NAMES = 500;

  /**
   * Trying ends at this score: a refused serialization failure adds one, a healed one takes two.
   */
  private static final int USUALLY_REFUSED = 8;

  /** After that, one failure in so many is still tried, since the traffic may change. */
  private static final int STILL_TRIED = 16;

  private static final BoundedCache<PathId, PathMemory> paths = new BoundedCache<>(MAX_PATHS);

  /** By the statement's pattern. */
  private final Map<Long, WriteUse> writes = new ConcurrentHashMap<>();

  /** The patterns of the locking statements after which it has made a plain read. */
  private final Set<Long> beforeReads = ConcurrentHashMap.newKeySet();

  private volatile boolean committed;
  private volatile boolean mayBeGuarded;

  /** Whether it has done something that may have set any column of any table. */
  private volatile boolean unknown;

  private int names;
  private int refusals;
  private int untried;

  static PathMemory of(PathId id) {
    PathMemory known = paths.get(id);
    return known != null ? known : paths.add(id, new PathMemory());
  }

  /** Whether its reads may one day be compared without their counters. */
  boolean mayHaveCounters() {
    return !unknown && (mayBeGuarded || !committed);
  }

  boolean hasCounters() {
    return !unknown && mayBeGuarded && committed;
  }

  void committed() {
    if (!committed) {
      committed = true;
    }
  }

  synchronized void didUnknownWork() {
    unknown = true;
    writes.clear();
    beforeReads.clear();
  }

  /** Notes a statement of a call that is about to be sent. */
  void note(Shape shape, Call call) {
    Reading reading = shape.unconfirmed();
    boolean changesRows =
        !shape.written().isEmpty() && (shape.kind() != Shape.Kind.INSERT || reading.target == null);
    if (unknown) {
      return;
    } else if (shape.mayLock()
        ? !reading.understood || reading.purity == Purity.UNKNOWN
        : shape.kind() == Shape.Kind.SELECT && reading.purity == Purity.UNKNOWN) {
      didUnknownWork();
    } else if (changesRows) {
      noteWrite(shape, call);
    }
  }

  private void noteWrite(Shape shape, Call call) {
    WriteUse use = writes.get(shape.pattern());
    use = use != null ? use : addWrite(shape);
    if (use == null || (use.needsValues() && call.entries().isEmpty())) {
      didUnknownWork();
    } else if (use.needsValues()) {
      // Its own slots, since a longer list in the same pattern moves them.
      ColumnWrites own = shape.columnWrites();
      for (BoundStatement write : BoundStatement.of(call.entries())) {
        if (write.shape().equals(shape)) {
          use.note(write, own);
        }
      }
    }
  }

  /** Null if there is no room for it. */
  private synchronized @Nullable WriteUse addWrite(Shape shape) {
    WriteUse use = writes.get(shape.pattern());
    int size = shape.columnWrites().size();
    if (use == null && !unknown && writes.size() < MAX_STATEMENTS && size <= MAX_NAMES - names) {
      use = new WriteUse(shape);
      names += size;
      writes.put(shape.pattern(), use);
      mayBeGuarded = mayBeGuarded || use.mayBeGuarded;
    }
    return use;
  }

  void readAfter(Collection<Long> locks) {
    for (Long lock : locks) {
      if (!unknown
          && !beforeReads.contains(lock)
          && beforeReads.add(lock)
          && beforeReads.size() > MAX_STATEMENTS) {
        didUnknownWork();
      }
    }
  }

  boolean hasReadAfter(Call call) {
    return call.shapes().stream().anyMatch(shape -> beforeReads.contains(shape.pattern()));
  }

  /** The tables in which it has changed or deleted rows. */
  Set<TableName> changedTables() {
    return writes.values().stream()
        .flatMap(use -> use.writes.tables.stream())
        .collect(Collectors.toSet());
  }

  /** Its writes to any table of this name; none once it has done unknown work. */
  synchronized List<WriteUse> writesTo(TableName table) {
    List<WriteUse> found = new ArrayList<>(writes.values());
    found.removeIf(
        use ->
            use.writes.tables.stream()
                .noneMatch(each -> each.simpleName().equals(table.simpleName())));
    return found;
  }

  synchronized boolean triesSerializationFailure() {
    return refusals < USUALLY_REFUSED || ++untried % STILL_TRIED == 0;
  }

  synchronized void triedSerializationFailure(boolean healed) {
    refusals = Math.max(0, Math.min(USUALLY_REFUSED, refusals + (healed ? -2 : 1)));
  }
}
