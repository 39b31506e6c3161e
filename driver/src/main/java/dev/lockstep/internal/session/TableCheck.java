package dev.lockstep.internal.session;

import dev.lockstep.internal.config.ApplicationSettings;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Spelling;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.schema.CatalogFailures;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Warns once of each table that has settings and does not exist. A migration may be about to create
 * it, or another of the application's databases may have it. So the first connection warns only of
 * what looks like a typo, and the rest waits for the first write once the application has started.
 */
final class TableCheck {
  private static final Log log = Log.of("driver");

  private static final Set<Shape.Kind> WRITES =
      Set.of(Shape.Kind.INSERT, Shape.Kind.UPSERT, Shape.Kind.UPDATE, Shape.Kind.DELETE);

  /** A server that shows more tables is not checked. */
  private static final int MAX_TABLES = 50_000;

  /** The bound of each collection below, which is emptied when full. */
  private static final int MAX_KEPT = 10_000;

  /** By server and the tables to check. */
  private static final Map<List<Object>, TableCheck> checks = new ConcurrentHashMap<>();

  /** The names in the settings that some database has a table for. */
  private static final Set<String> found = ConcurrentHashMap.newKeySet();

  private final Set<String> configured;
  private final AtomicBoolean begun = new AtomicBoolean();
  private final AtomicBoolean done;

  private TableCheck(Set<String> configured) {
    this.configured = configured;
    done = new AtomicBoolean(configured.isEmpty());
  }

  static TableCheck of(Dialect dialect, Settings settings) {
    if (checks.size() >= MAX_KEPT) {
      checks.clear();
    }
    Set<String> configured = Set.copyOf(settings.overrides().keySet());
    return checks.computeIfAbsent(
        List.of(dialect.server(), configured), unused -> new TableCheck(configured));
  }

  /** For a new connection, on which no transaction can be open. */
  void connected(Dialect dialect) {
    if (!done.get() && begun.compareAndSet(false, true)) {
      try {
        judge(dialect.tableNames(MAX_TABLES + 1), false);
      } catch (SQLException refused) {
        CatalogFailures.warn(dialect.server(), refused);
        done.set(true);
      }
    }
  }

  /** Runs just ahead of a call, where the mechanisms read the catalog too. */
  void before(Call call, Transaction transaction) throws SQLException {
    if (!done.get()
        && call.count() > 0
        && call.shapes().stream().allMatch(shape -> WRITES.contains(shape.kind()))
        && !ApplicationSettings.anyStarting()
        && done.compareAndSet(false, true)) {
      List<String> tables =
          transaction.catalog().ask(() -> transaction.dialect().tableNames(MAX_TABLES + 1));
      if (tables != null) {
        judge(tables, true);
      }
    }
  }

  private void judge(List<String> tables, boolean last) {
    if (tables.size() > MAX_TABLES) {
      done.set(true);
      return;
    }
    if (found.size() >= MAX_KEPT) {
      found.clear();
    }
    Set<String> qualified = new TreeSet<>();
    Set<String> simple = new TreeSet<>();
    for (String table : tables) {
      String name = table.toLowerCase(Locale.ROOT);
      qualified.add(name);
      simple.add(name.substring(name.indexOf('.') + 1));
    }
    boolean settled = true;
    for (String name : configured) {
      Set<String> names = name.contains(".") ? qualified : simple;
      if (names.contains(name)) {
        found.add(name);
      } else if (!found.contains(name)) {
        String nearest = Spelling.nearest(name, names);
        boolean typo = nearest != null && Spelling.isNear(name, nearest);
        if (last || (typo && !ApplicationSettings.anyStarting())) {
          warn(name, nearest);
        } else {
          settled = false;
        }
      }
    }
    if (settled) {
      done.set(true);
    }
  }

  private static void warn(String name, @Nullable String nearest) {
    if (log.once(name)) {
      log.warn(
          "The settings lockstep.table."
              + name
              + ".* name a table that does not exist, or that this user cannot see."
              + (nearest == null ? "" : " The nearest name is " + nearest + "."));
    }
  }
}
