package dev.lockstep.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.config.Sources;
import dev.lockstep.internal.session.LiveSettings;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Comparator;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** One of each wrapper, in an open transaction, over a vendor's driver that notes every call. */
final class Wrappers {
  static final List<Class<?>> INTERFACES =
      List.of(
          Connection.class,
          Statement.class,
          PreparedStatement.class,
          CallableStatement.class,
          ResultSet.class,
          DatabaseMetaData.class);
  private static final String QUERY = "SELECT 1";
  private static final String LOSER = "SELECT 2";

  /** Marks the vendor's objects. */
  interface Vendors {}

  record Received(Method method, List<Object> arguments, Object result) {}

  final List<Received> received = new ArrayList<>();
  final Connection connection;

  /** What getObject finds in a column or an OUT parameter. */
  boolean cursors;

  private final Statement statement;
  private final PreparedStatement prepared;
  private final CallableStatement callable;
  private final Savepoint savepoint;
  private final ResultSet rows;
  private boolean deadlockDue;

  /** Without replay, result sets are of the plain kind. */
  Wrappers(boolean replay) throws Exception {
    Map<String, String> properties =
        Map.of("lockstep.retry", String.valueOf(replay), "lockstep.retry-backoff", "0ms");
    connection =
        Connections.wrap(
            vendors(Connection.class), LiveSettings.of(Sources.read(properties, Map.of())), true);
    statement = connection.createStatement();
    prepared = connection.prepareStatement(QUERY);
    callable = connection.prepareCall(QUERY);
    savepoint = connection.setSavepoint();
    statement.execute(QUERY);
    prepared.execute();
    rows = connection.createStatement().executeQuery(QUERY);
  }

  static Stream<Method> methods(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::toString));
  }

  Object wrapper(Class<?> type) throws SQLException {
    return Map.of(
            Connection.class, connection,
            Statement.class, statement,
            PreparedStatement.class, prepared,
            CallableStatement.class, callable,
            ResultSet.class, rows,
            DatabaseMetaData.class, connection.getMetaData())
        .get(type);
  }

  /** Arguments that differ by position, so that a swap shows. */
  Object[] arguments(Method method) throws Exception {
    Class<?>[] types = method.getParameterTypes();
    Object[] arguments = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      if (types[i] == Class.class) {
        arguments[i] = method.getDeclaringClass() == Wrapper.class ? Vendors.class : Object.class;
      } else if (types[i] == String.class) {
        arguments[i] = QUERY + " ".repeat(i);
      } else {
        arguments[i] = types[i] == Savepoint.class ? savepoint : sample(types[i], i + 1);
      }
    }
    return arguments;
  }

  /** Loses a deadlock, and returns whether it was healed. */
  boolean healsDeadlock() throws SQLException {
    Statement loser = connection.createStatement();
    deadlockDue = true;
    try {
      loser.execute(LOSER);
      return true;
    } catch (SQLException e) {
      assertThat(e.getErrorCode()).isEqualTo(40001);
      return false;
    }
  }

  long count(Method method) {
    return received.stream().filter(call -> same(call.method, method)).count();
  }

  static boolean same(Method one, Method other) {
    return one.getName().equals(other.getName())
        && Arrays.equals(one.getParameterTypes(), other.getParameterTypes());
  }

  private <T> T vendors(Class<T> type) {
    InvocationHandler handler =
        (self, method, given) -> {
          List<Object> arguments = given == null ? List.of() : Arrays.asList(given);
          if (method.getDeclaringClass() == Object.class) {
            return method.invoke(
                type, given == null ? null : new Object[] {same(self, given[0], type)});
          } else if (deadlockDue && arguments.contains(LOSER)) {
            deadlockDue = false;
            throw new SQLException("Deadlock", "40001", 40001);
          }
          // A driver gives one count for each entry, and these tests add one.
          Object result =
              method.getName().equals("executeBatch")
                  ? new int[] {1}
                  : method.getName().equals("executeLargeBatch")
                      ? new long[] {1}
                      : answer(self, method);
          received.add(new Received(method, arguments, result));
          return result;
        };
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {type, Vendors.class}, handler));
  }

  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  private static Object same(Object self, Object other, Class<?> type) {
    return self == other ? type : null;
  }

  private Object answer(Object self, Method method) throws Exception {
    return switch (method.getName()) {
      case "getDatabaseProductName" -> "H2";
      case "next", "getAutoCommit", "isClosed", "isWrapperFor" -> false;
      case "unwrap" -> self;
      case "getObject" -> cursors ? vendors(ResultSet.class) : "value";
      case "length" -> -1L;
      default -> sample(method.getReturnType(), 7);
    };
  }

  private Object sample(Class<?> type, int n) throws Exception {
    Map<Class<?>, Object> samples = new HashMap<>();
    samples.put(void.class, null);
    samples.put(boolean.class, true);
    samples.put(byte.class, (byte) n);
    samples.put(short.class, (short) n);
    samples.put(int.class, n);
    samples.put(long.class, (long) n);
    samples.put(float.class, (float) n);
    samples.put(double.class, (double) n);
    samples.put(String.class, "text " + n);
    samples.put(Object.class, "object " + n);
    samples.put(BigDecimal.class, BigDecimal.valueOf(n));
    samples.put(java.sql.Date.class, new java.sql.Date(n));
    samples.put(Time.class, new Time(n));
    samples.put(Timestamp.class, new Timestamp(n));
    samples.put(Calendar.class, new GregorianCalendar(2000, Calendar.JANUARY, n));
    samples.put(InputStream.class, new ByteArrayInputStream(new byte[] {42}));
    samples.put(Reader.class, new StringReader("*"));
    samples.put(URL.class, URI.create("file:/" + n).toURL());
    samples.put(Map.class, Map.of());
    samples.put(Properties.class, new Properties());
    samples.put(SQLType.class, JDBCType.VARCHAR);
    samples.put(SQLWarning.class, new SQLWarning());
    if (samples.containsKey(type)) {
      return samples.get(type);
    } else if (type.isArray()) {
      return java.lang.reflect.Array.newInstance(type.getComponentType(), n);
    }
    return type.isEnum() ? type.getEnumConstants()[0] : vendors(type);
  }
}
