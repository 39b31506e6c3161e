package dev.lockstep.context;

import dev.lockstep.catalog.Catalog;
import dev.lockstep.catalog.TableId;
import dev.lockstep.config.Settings;
import dev.lockstep.config.TableSettings;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.dialect.Failure;
import dev.lockstep.dialect.Trait;
import dev.lockstep.event.Observer;
import dev.lockstep.own.OwnSql;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.util.Locale;

/** The parts of one connection that the mechanisms share. */
public final class Context {
  private final OwnSql sql;
  private final Dialect dialect;
  private final Settings settings;
  private final Observer observer;
  private final Transaction transaction;
  private final Catalog catalog;

  public Context(OwnSql sql, Dialect dialect, Settings settings, Observer observer) {
    this.sql = sql;
    this.dialect = dialect;
    this.settings = settings;
    this.observer = observer;
    transaction = new Transaction(sql, dialect);
    catalog = new Catalog(dialect.catalog(), dialect.server(), transaction);
  }

  public OwnSql sql() {
    return sql;
  }

  public Dialect dialect() {
    return dialect;
  }

  public boolean has(Trait trait) {
    return dialect.has(trait);
  }

  public Failure classify(SQLException exception) {
    return dialect.classify(exception);
  }

  public Observer observer() {
    return observer;
  }

  public Transaction transaction() {
    return transaction;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Settings settings() {
    return settings;
  }

  /** A table's settings. The catalog is asked only where they depend on the table's schema. */
  public TableSettings settings(TableName table) throws SQLException {
    String schema = table.schemaName();
    if (schema == null && settings.hasSchemaOverrides(table.simpleName())) {
      TableId id = catalog.id(table);
      schema = id == null ? null : id.schema().toLowerCase(Locale.ROOT);
    }
    return settings.table(schema, table.simpleName());
  }
}
