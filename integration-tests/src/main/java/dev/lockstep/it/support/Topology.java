package dev.lockstep.it.support;

import static dev.lockstep.it.support.Topology.GALERA;
import static dev.lockstep.it.support.Topology.PGBOUNCER;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** How a test's server is deployed. All but the first come only from installed binaries. */
public enum Topology {
  SINGLE,
  /** A Galera cluster of two MariaDB nodes. {@link Database#otherNode} leads to the second. */
  GALERA,
  /** PostgreSQL behind PgBouncer in transaction mode. */
  PGBOUNCER,
  /** MariaDB or MySQL with a binary log of rows, in files that the tests can read. */
  BINLOG;

  /** The name used in {@code it.require}. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isRequired() {
    return Arrays.stream(System.getProperty("it.require", "").split(","))
        .anyMatch(name -> name.strip().equalsIgnoreCase(id()));
  }

  static boolean isName(String name) {
    return Stream.of(GALERA, PGBOUNCER, BINLOG).anyMatch(each -> each.id().equalsIgnoreCase(name));
  }
}
