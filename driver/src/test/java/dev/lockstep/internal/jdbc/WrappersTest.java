package dev.lockstep.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.jdbc.Wrappers.Received;
import dev.lockstep.internal.jdbc.Wrappers.Vendors;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds every method of the six JDBC interfaces to its job, default methods included. */
class WrappersTest {
  /** What a method means to a replay. */
  private enum Role {
    /** Goes to the vendor's driver and is forgotten. */
    FORWARDED,
    /** Is done again in a replay. */
    RECORDED,
    /** Is forgotten, and returns one of Lockstep's wrappers. */
    WRAPPED,
    /** Makes the transaction one that is not replayed. */
    REPLAY_ENDING,
    /** Ends the transaction or the object. */
    CLOSING
  }

  private record Rule(Class<?> type, Role role, String names) {}

  /** The first rule that matches counts. A method that a later JDBC adds may match none. */
  private static final List<Rule> RULES =
      List.of(
          new Rule(Wrapper.class, Role.REPLAY_ENDING, "unwrap"),
          new Rule(
              Wrapper.class, Role.FORWARDED, "isWrapperFor|getWarnings|clearWarnings|isClosed"),
          new Rule(Wrapper.class, Role.CLOSING, "close"),
          new Rule(Connection.class, Role.CLOSING, "abort|commit|setAutoCommit|rollback\\(\\)"),
          new Rule(Connection.class, Role.RECORDED, "setSavepoint|releaseSavepoint|rollback"),
          new Rule(
              Connection.class,
              Role.WRAPPED,
              "createStatement|prepare(Statement|Call)|getMetaData"),
          new Rule(
              Connection.class,
              Role.REPLAY_ENDING,
              "set(Catalog|Schema|TransactionIsolation|ReadOnly|Holdability|TypeMap)"),
          new Rule(
              Connection.class,
              Role.FORWARDED,
              "(get|is|create)\\w+|(begin|end)Request|nativeSQL|set(ClientInfo|NetworkTimeout|ShardingKey\\w*)"),
          new Rule(DatabaseMetaData.class, Role.WRAPPED, "getConnection|\\w+\\(.*\\)ResultSet"),
          new Rule(DatabaseMetaData.class, Role.FORWARDED, "\\w+"),
          new Rule(ResultSet.class, Role.WRAPPED, "getStatement"),
          new Rule(
              ResultSet.class,
              Role.REPLAY_ENDING,
              "(update|insert|delete|refresh)Row|get(Blob|N?Clob|Ref|RowId|SQLXML|URL)"),
          new Rule(
              ResultSet.class,
              Role.FORWARDED,
              "update\\w+|moveTo\\w+|row\\w+ed|cancelRowUpdates|findColumn|[gs]etFetch\\w+|get(Concurrency|CursorName|Holdability|MetaData|Type)"),
          new Rule(
              ResultSet.class,
              Role.RECORDED,
              "(get|is)\\w+|next|previous|first|last|absolute|relative|afterLast|beforeFirst|wasNull"),
          new Rule(Statement.class, Role.WRAPPED, "getConnection"),
          new Rule(
              Statement.class,
              Role.FORWARDED,
              "enquote\\w+|is\\w+|cancel|clear(Batch|Parameters)|closeOnCompletion|setPoolable|get(Fetch\\w+|(Large)?Max\\w+|QueryTimeout|ResultSet\\w+|\\w*MetaData)"),
          new Rule(
              PreparedStatement.class,
              Role.REPLAY_ENDING,
              "set(Array|Ref|RowId|SQLXML)|set(Blob|N?Clob)\\(int,(Blob|N?Clob)\\)void"),
          new Rule(
              Statement.class,
              Role.RECORDED,
              "execute\\w*|addBatch|set\\w+|get((Large)?UpdateCount|ResultSet|GeneratedKeys|MoreResults)"));

  private interface Check {
    void run(Class<?> type, Method method) throws Exception;
  }

  /** Runs a check on every method, and reports all that fail. */
  private static void forEveryMethod(Check check) {
    List<String> failures = new ArrayList<>();
    for (Class<?> type : Wrappers.INTERFACES) {
      for (Method method : Wrappers.methods(type).toList()) {
        Throwable failure = catchThrowable(() -> check.run(type, method));
        if (failure != null) {
          Throwable cause =
              failure instanceof InvocationTargetException ? failure.getCause() : failure;
          failures.add(
              type.getSimpleName()
                  + "."
                  + signature(method)
                  + ": "
                  + cause.toString().replaceAll("\\s+", " "));
        }
      }
    }
    assertThat(String.join("\n", failures)).isEmpty();
  }

  @Test
  void everyMethodForwardsToTheSameOverload() {
    for (boolean replay : List.of(true, false)) {
      forEveryMethod(
          (type, method) -> {
            Wrappers wrappers = new Wrappers(replay);
            Object wrapper = wrappers.wrapper(type);
            Object[] arguments = wrappers.arguments(method);
            wrappers.received.clear();
            Object result = method.invoke(wrapper, arguments);

            List<Received> calls =
                wrappers.received.stream()
                    .filter(call -> Wrappers.same(call.method(), method))
                    .toList();
            assertThat(calls).hasSize(1);
            for (int i = 0; i < arguments.length; i++) {
              assertStandsFor(calls.get(0).arguments().get(i), arguments[i]);
            }
            assertStandsFor(result, calls.get(0).result());
          });
    }
  }

  private static void assertStandsFor(Object actual, Object expected) throws IOException {
    if (actual instanceof InputStream in) {
      assertThat(in.readAllBytes()).containsExactly(42);
    } else if (actual instanceof Reader in) {
      assertThat(in.read()).isEqualTo('*');
    } else if (!isWrapped(expected) && !(expected instanceof Savepoint)) {
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void everyMethodPlaysTheRoleThatItIsGiven() {
    forEveryMethod(
        (type, method) -> {
          Role role = role(type, method);
          if (role != Role.CLOSING) {
            assertThat(observedRole(type, method)).isEqualTo(role);
          }
        });
  }

  private static Role role(Class<?> type, Method method) {
    // A callable statement ends replay when it runs, so nothing that it is told need be kept.
    if (type == CallableStatement.class && !method.getName().matches("close|unwrap")) {
      return method.getName().startsWith("execute")
          ? Role.REPLAY_ENDING
          : Wrappers.INTERFACES.contains(method.getReturnType()) ? Role.WRAPPED : Role.FORWARDED;
    }
    String signature = signature(method);
    return RULES.stream()
        .filter(rule -> rule.type.isAssignableFrom(type))
        .filter(rule -> signature.matches("(" + rule.names + ")(\\(.*|void)?"))
        .findFirst()
        .orElseThrow()
        .role;
  }

  /** Calls the method and then loses a deadlock, beside a transaction that did not call it. */
  private static Role observedRole(Class<?> type, Method method) throws Exception {
    Wrappers control = new Wrappers(true);
    Wrappers wrappers = new Wrappers(true);
    if (method.getName().matches("execute(Large)?Batch")) {
      ((Statement) wrappers.wrapper(type)).addBatch("SELECT 1");
    }
    Object result = method.invoke(wrappers.wrapper(type), wrappers.arguments(method));
    for (Wrappers each : List.of(control, wrappers)) {
      use(each.wrapper(type), method.getName());
      each.received.clear();
    }
    assertThat(control.healsDeadlock()).isTrue();
    if (!wrappers.healsDeadlock()) {
      return Role.REPLAY_ENDING;
    } else if (wrappers.count(method) > control.count(method)) {
      return Role.RECORDED;
    }
    return isWrapped(result) ? Role.WRAPPED : Role.FORWARDED;
  }

  /** What a statement is told is recorded only with an execution. */
  private static void use(Object wrapper, String told) throws SQLException {
    if (wrapper instanceof Statement statement && !(wrapper instanceof CallableStatement)) {
      if (told.equals("addBatch")) {
        statement.executeBatch();
      } else if (told.startsWith("set") && wrapper instanceof PreparedStatement prepared) {
        prepared.execute();
      } else if (told.startsWith("set")) {
        statement.execute("SELECT 1");
      }
    }
  }

  @Test
  void noObjectOfTheVendorsEscapesExceptThroughUnwrap() {
    for (boolean replay : List.of(true, false)) {
      forEveryMethod(
          (type, method) -> {
            Wrappers wrappers = new Wrappers(replay);
            wrappers.cursors = true;
            Object result = method.invoke(wrappers.wrapper(type), wrappers.arguments(method));
            if (method.getName().equals("unwrap")) {
              assertThat(result).isInstanceOf(Vendors.class);
            } else if (isWrapped(result)) {
              assertLeadsBackTo(wrappers.connection, result);
            }
          });
    }
  }

  private static void assertLeadsBackTo(Connection connection, Object object) throws SQLException {
    assertThat(object).isNotInstanceOf(Vendors.class);
    if (object instanceof ResultSet rows) {
      assertLeadsBackTo(connection, rows.getStatement());
    } else if (object instanceof Statement statement) {
      assertLeadsBackTo(connection, statement.getConnection());
    } else if (object instanceof DatabaseMetaData metaData) {
      assertLeadsBackTo(connection, metaData.getConnection());
    } else {
      assertThat(object).isSameAs(connection);
    }
  }

  private static boolean isWrapped(Object object) {
    return Wrappers.INTERFACES.stream().anyMatch(type -> type.isInstance(object));
  }

  private static String signature(Method method) {
    return Stream.of(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(
            Collectors.joining(
                ",", method.getName() + "(", ")" + method.getReturnType().getSimpleName()));
  }
}
