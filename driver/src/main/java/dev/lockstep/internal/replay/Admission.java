package dev.lockstep.internal.replay;

import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.util.List;

/** Whatever decides when a transaction may take locks. A replay is subject to it like any other. */
public interface Admission {
  /** Returns once the transaction may lock these tables. */
  void enter(List<TableName> tables) throws SQLException;

  /** The application's call has lost a deadlock. Those that its replays lose are not told. */
  void deadlocked();

  /** Its replay was refused, because a plain read showed something else. */
  void readWentStale();

  /** The transaction holds no lock any more. */
  void leave();
}
