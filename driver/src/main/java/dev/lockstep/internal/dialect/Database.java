package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.QueryRunner;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One kind of database and its drivers. Each sub-package has one, listed in {@link Dialects}. */
public interface Database {
  /** A vendor's driver, and the URLs that it takes. */
  final class KnownDriver {
    /** The word after {@code jdbc:}. */
    public final String scheme;

    /** What starts a URL's parameters: {@code ?} for a query, or {@code ;} for a list. */
    public final char separator;

    public final String className;
    public final String artifact;

    public KnownDriver(String scheme, char separator, String className, String artifact) {
      this.scheme = scheme;
      this.separator = separator;
      this.className = className;
      this.artifact = artifact;
    }
  }

  /** The names that users know it by. */
  List<String> names();

  List<KnownDriver> drivers();

  /** The drivers' data source classes that lend a connection to one borrower at a time. */
  Set<String> plainDataSources();

  /** The drivers' LOB classes whose objects are copies, which stay as they were read. */
  default Set<String> detachedLobs() {
    return Set.of();
  }

  /** Whether a driver's class holds only a type's name and text, which its clone does not share. */
  default boolean isTextObject(Class<?> type) {
    return false;
  }

  /** The drivers' URL parameters that say where the server is. */
  default Set<String> addressParameters() {
    return Set.of();
  }

  /** By URL scheme, the class with which a Druid pool recognises a dead connection. */
  default Map<String, String> druidExceptionSorters() {
    return Map.of();
  }

  /** By the start of a URL after {@code jdbc:}, the user that Boot gives an embedded database. */
  default Map<String, String> embeddedUsers() {
    return Map.of();
  }

  /** Corrects a connection's product name, if its driver is this database's and may hide that. */
  default String trueProduct(DatabaseMetaData metaData, String product) throws SQLException {
    return product;
  }

  default boolean recognises(String product) {
    return names().contains(product);
  }

  /** Says why the dialect may not fit a server that was recognised; null if it fits. */
  @Nullable String misfit(QueryRunner sql, String product, String version) throws SQLException;

  Dialect open(QueryRunner sql, DatabaseMetaData metaData) throws SQLException;
}
