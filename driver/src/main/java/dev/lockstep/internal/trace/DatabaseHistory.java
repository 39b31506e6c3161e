package dev.lockstep.internal.trace;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.diagnosis.LockSequence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** What this process's transactions do in one database. */
public final class DatabaseHistory {
  public static final int MAX_DATABASES = 256;
  public static final int MAX_PATHS = 1_000;
  private static final int MAX_SESSIONS = 1_000;

  /**
   * The winner of a deadlock may have run more transactions by the time that the victim reports.
   */
  private static final int KEPT_PER_SESSION = 8;

  private static final BoundedCache<String, DatabaseHistory> databases =
      new BoundedCache<>(MAX_DATABASES);

  private final BoundedCache<PathId, CodePath> paths = new BoundedCache<>(MAX_PATHS);
  private final BoundedCache<Long, Deque<LockSequence>> sessions = new BoundedCache<>(MAX_SESSIONS);

  static DatabaseHistory of(String server) {
    DatabaseHistory known = databases.get(server);
    return known != null ? known : databases.add(server, new DatabaseHistory());
  }

  CodePath path(PathId id) {
    CodePath known = paths.get(id);
    return known != null ? known : paths.add(id, new CodePath(id));
  }

  /** Notes that a transaction of the session with this id has begun to lock. */
  void add(long session, LockSequence sequence) {
    Deque<LockSequence> known = sessions.get(session);
    Deque<LockSequence> latest = known != null ? known : sessions.add(session, new ArrayDeque<>());
    synchronized (latest) {
      latest.addLast(sequence);
      if (latest.size() > KEPT_PER_SESSION) {
        latest.removeFirst();
      }
    }
  }

  /** What a session's latest transactions have locked, oldest first. */
  public List<LockSequence> sequencesOf(long session) {
    Deque<LockSequence> latest = sessions.get(session);
    if (latest == null) {
      return List.of();
    }
    synchronized (latest) {
      return new ArrayList<>(latest);
    }
  }
}
