package dev.lockstep.it.support;

import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A running server, with an administrator's address. */
public final class Server {
  private final Address address;
  private final @Nullable LocalServer local;

  Server(Address address, @Nullable LocalServer local) {
    this.address = address;
    this.local = local;
  }

  /** Only a throwaway server started from installed binaries can be restarted. */
  public boolean canRestart() {
    return local != null;
  }

  /** Stops the server as a crash would and brings it back on the same port, commits intact. */
  public void restart() throws IOException, SQLException {
    if (local == null) {
      throw new IllegalStateException("Only a throwaway server can be restarted");
    }
    local.restart();
  }

  Address address() {
    return address;
  }
}
