package dev.lockstep.it.support;

import static dev.lockstep.it.support.Target.DM8;

import java.util.Locale;

/** A kind of database server. */
public enum Engine {
  MARIADB,
  MYSQL,
  POSTGRESQL,
  H2,
  DM8;

  /** The name used in properties such as {@code it.mariadb.url}. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  Admin admin() {
    return switch (this) {
      case MARIADB, MYSQL -> new InnoDbAdmin(this);
      case POSTGRESQL -> new PostgresAdmin();
      case H2 -> new H2Admin();
      case DM8 -> new DmAdmin();
    };
  }

  /** The URL scheme of the server's own driver. */
  String scheme() {
    return this == DM8 ? "dm" : id();
  }
}
