package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

class LockstepDataSourceTest {
  private final JdbcDataSource h2 = new JdbcDataSource();
  private final List<String> calls = new ArrayList<>();
  private final DataSource closeable =
      (DataSource)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {DataSource.class, AutoCloseable.class},
              (proxy, method, arguments) -> {
                calls.add(method.getName());
                return null;
              });

  @Test
  void connectsWithAndWithoutCredentials() throws SQLException {
    h2.setURL("jdbc:h2:mem:");
    h2.setUser("first");
    try (LockstepDataSource wrapped = LockstepDataSource.wrap(h2);
        Connection first = wrapped.getConnection();
        Connection second = wrapped.getConnection("second", "")) {
      assertThat(first.getMetaData().getUserName()).isEqualTo("FIRST");
      assertThat(second.getMetaData().getUserName()).isEqualTo("SECOND");
    }
  }

  @Test
  void wrappingTwiceDoesNotStack() throws SQLException {
    h2.setURL("jdbc:h2:mem:");
    LockstepDataSource broken = LockstepDataSource.wrap(h2, setting("lockstep.retry", "maybe"));
    assertThat(LockstepDataSource.wrap(broken)).isSameAs(broken);
    LockstepDataSource again = LockstepDataSource.wrap(broken, setting("lockstep.retry", "true"));
    try (Connection connection = again.getConnection()) {
      assertThat(connection.isValid(1)).isTrue();
    }
  }

  @Test
  void unwrapsToItselfAndThenToTheDelegate() throws SQLException {
    LockstepDataSource wrapped = LockstepDataSource.wrap(h2);
    assertThat(wrapped.unwrap(DataSource.class)).isSameAs(wrapped);
    assertThat(wrapped.unwrap(JdbcDataSource.class)).isSameAs(h2);
    assertThat(wrapped.isWrapperFor(JdbcDataSource.class)).isTrue();
    assertThat(wrapped.isWrapperFor(String.class)).isFalse();
  }

  @Test
  void aBadSettingFailsBeforeAConnectionIsBorrowed() {
    DataSource wrapped = LockstepDataSource.wrap(closeable, setting("lockstep.retry", "maybe"));
    assertThatThrownBy(wrapped::getConnection)
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("lockstep.retry in the connection properties");
    assertThat(calls).isEmpty();
  }

  @Test
  void closesItsDelegate() throws SQLException {
    LockstepDataSource.wrap(closeable).close();
    assertThat(calls).containsExactly("close");
  }

  @Test
  void trustsOnlyKnownClassesToLendExclusively() {
    assertThat(PlainDataSources.includes(h2)).isTrue();
    assertThat(PlainDataSources.includes(closeable)).isFalse();
  }

  private static Properties setting(String key, String value) {
    Properties properties = new Properties();
    properties.setProperty(key, value);
    return properties;
  }
}
