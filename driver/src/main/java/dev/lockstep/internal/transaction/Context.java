package dev.lockstep.internal.transaction;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.util.Locale;

/** The parts of one connection that the mechanisms share. */
public final class Context {
  private final QueryRunner sql;
  private final Dialect dialect;
  private final Settings settings;
  private final Listener listener;
  private final Transaction transaction;
  private final Catalog catalog;

  public Context(QueryRunner sql, Dialect dialect, Settings settings, Listener listener) {
    this.sql = sql;
    this.dialect = dialect;
    this.settings = settings;
    this.listener = listener;
    transaction = new Transaction(sql, dialect);
    catalog = new Catalog(dialect.catalog(), dialect.server(), transaction);
  }

  public QueryRunner sql() {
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

  public Listener listener() {
    return listener;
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
