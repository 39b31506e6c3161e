package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.session.Greeting;
import dev.lockstep.internal.session.LiveSettings;
import dev.lockstep.internal.session.Session;
import dev.lockstep.internal.view.StatusBean;
import java.sql.Connection;
import java.sql.SQLException;

/** Puts Lockstep in front of a vendor's connection. */
public final class Connections {
  static {
    // Inside the guard, since a trimmed JVM may have no JMX.
    Faults.guard(() -> Metrics.SHARED.addBean("Status", StatusBean::new));
  }

  private Connections() {}

  /**
   * Wraps a connection, or returns it as it is if Lockstep has nothing to do for it. Closes it if
   * wrapping fails.
   *
   * @param exclusive whether no transaction is open and nobody else can use the connection
   */
  public static Connection wrap(Connection vendor, LiveSettings settings, boolean exclusive)
      throws SQLException {
    try {
      if (settings.isOffForGood()) {
        Greeting.switchedOff(vendor, settings.current());
        return vendor;
      } else if (vendor.isWrapperFor(LockstepConnection.class)) {
        return vendor;
      }
      Session session = Session.open(vendor, settings, exclusive);
      return session == null ? vendor : new LockstepConnection(vendor, session);
    } catch (SQLException | RuntimeException e) {
      try {
        vendor.close();
      } catch (SQLException closing) {
        e.addSuppressed(closing);
      }
      throw e;
    }
  }
}
