package dev.lockstep;

import dev.lockstep.internal.jdbc.Connections;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.session.LiveSettings;
import dev.lockstep.internal.view.Usage;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ConnectionBuilder;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.ShardingKey;
import java.sql.ShardingKeyBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Lockstep around a data source whose URL must stay as it is. Wrap the pool itself: around a
 * transaction-aware or JTA data source, Lockstep cannot see where a transaction starts and so does
 * not replay it. A connection that is Lockstep's already is left as it is, with its own settings.
 */
public final class LockstepDataSource implements DataSource, AutoCloseable {
  static {
    // Deregistering the driver is what cleans up, even in an application that never used its URL.
    LockstepDriver.ensureRegistered();
  }

  private final DataSource delegate;
  private final ConnectionProperties properties;
  private final boolean exclusive;
  private volatile @Nullable LiveSettings settings;

  private LockstepDataSource(DataSource delegate, @Nullable Properties properties) {
    this.delegate = Objects.requireNonNull(delegate, "dataSource");
    this.properties = new ConnectionProperties(properties);
    exclusive = PlainDataSources.includes(delegate);
    Usage.dataSourceWrapped();
  }

  /** Wraps a data source, unless it is wrapped already. The first connection reads the settings. */
  public static LockstepDataSource wrap(DataSource dataSource) {
    return dataSource instanceof LockstepDataSource
        ? (LockstepDataSource) dataSource
        : new LockstepDataSource(dataSource, null);
  }

  /**
   * Wraps a data source with {@code lockstep.*} settings that rank as connection properties. If it
   * is wrapped already, the result takes the place of that wrapper and its properties.
   */
  public static LockstepDataSource wrap(DataSource dataSource, Properties settings) {
    return new LockstepDataSource(wrap(dataSource).delegate, settings);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return connect(delegate::getConnection);
  }

  @Override
  public Connection getConnection(String username, String password) throws SQLException {
    return connect(() -> delegate.getConnection(username, password));
  }

  @Override
  public ConnectionBuilder createConnectionBuilder() throws SQLException {
    return new Builder(delegate.createConnectionBuilder());
  }

  /** Closes the wrapped data source, if it can be closed. */
  @Override
  public void close() throws SQLException {
    if (!(delegate instanceof AutoCloseable)) {
      return;
    }
    try {
      ((AutoCloseable) delegate).close();
    } catch (SQLException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new SQLException("The wrapped data source failed to close", e);
    }
  }

  @Override
  public <T> T unwrap(@Nullable Class<T> type) throws SQLException {
    if (type == null) {
      return delegate.unwrap(null);
    } else if (type.isInstance(this)) {
      return type.cast(this);
    }
    return type.isInstance(delegate) ? type.cast(delegate) : delegate.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(@Nullable Class<?> type) throws SQLException {
    return (type != null && (type.isInstance(this) || type.isInstance(delegate)))
        || delegate.isWrapperFor(type);
  }

  @Override
  public ShardingKeyBuilder createShardingKeyBuilder() throws SQLException {
    return delegate.createShardingKeyBuilder();
  }

  @Override
  public PrintWriter getLogWriter() throws SQLException {
    return delegate.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter out) throws SQLException {
    delegate.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return delegate.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    delegate.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return delegate.getParentLogger();
  }

  /** The settings come first, so that a mistake in them leaks no connection. */
  private Connection connect(Work<Connection> vendor) throws SQLException {
    LiveSettings loaded = settings;
    if (loaded == null) {
      loaded = properties.loadSettings(Map.of());
      settings = loaded;
    }
    return Connections.wrap(vendor.run(), loaded, exclusive);
  }

  private final class Builder implements ConnectionBuilder {
    private ConnectionBuilder vendor;

    Builder(ConnectionBuilder vendor) {
      this.vendor = vendor;
    }

    @Override
    public ConnectionBuilder user(String username) {
      vendor = vendor.user(username);
      return this;
    }

    @Override
    public ConnectionBuilder password(String password) {
      vendor = vendor.password(password);
      return this;
    }

    @Override
    public ConnectionBuilder shardingKey(ShardingKey key) {
      vendor = vendor.shardingKey(key);
      return this;
    }

    @Override
    public ConnectionBuilder superShardingKey(ShardingKey key) {
      vendor = vendor.superShardingKey(key);
      return this;
    }

    @Override
    public Connection build() throws SQLException {
      return connect(vendor::build);
    }
  }
}
