package dev.lockstep.it.order;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Proxies;
import dev.lockstep.it.support.Target;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A Lockstep connection with Order alone, and a record of what it hands the vendor's driver. */
final class Wire {
  private static final AtomicInteger URLS = new AtomicInteger();

  private static final Pattern LOCK =
      Pattern.compile("\\(?SELECT (/\\*.*?\\*/ )?(1|\\S+ IS NULL) FROM");

  private static final Pattern FUSED =
      Pattern.compile(
          "^(/\\*.*?\\*/ )?(UPDATE|DELETE) .*(FORCE INDEX \\(|INDEX\\(\\S+ )PRIMARY\\)| lockstep_entries ");

  private static final Pattern FUSED_KEY = Pattern.compile(",| WHEN ");

  /** The entry with which Lockstep tries {@code clearBatch}. It never reaches the server. */
  private static final String TRIAL = "SELECT 1 /* clearBatch */";

  final Connection connection;
  private final List<String> texts = new CopyOnWriteArrayList<>();
  private volatile UnaryOperator<String> rewrite = UnaryOperator.identity();
  private final Connection vendor;
  private boolean rearranged;
  private boolean shortened;
  private int lockedValues;

  /** The keys of the fused statements that have yet to take the place of a batch. */
  private int fusedKeys;

  /** Whether the next array that is bound has the keys of a fused statement. */
  private boolean awaitsKeys;

  /** The batch that the application has last asked to run. */
  private List<String> asked = List.of();

  private final AtomicInteger batches = new AtomicInteger();

  Wire(Database db, boolean autoCommit, String... settings) throws SQLException {
    String url = "jdbc:wire:" + URLS.incrementAndGet();
    vendor = db.vendor();
    Driver driver =
        Proxies.of(
            Driver.class,
            (method, args) ->
                switch (method.getName()) {
                  case "acceptsURL" -> url.equals(args[0]);
                  case "connect" ->
                      url.equals(args[0]) ? Proxies.of(Connection.class, this::onConnection) : null;
                  default -> method.invoke(this, args);
                });
    Properties properties = new Properties();
    properties.putAll(Map.of("lockstep.retry", "false", "lockstep.gate", "off"));
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.put("lockstep." + parts[0], parts[1]);
    }
    DriverManager.registerDriver(driver);
    try {
      Connection lockstep =
          DriverManager.getConnection(url.replace("jdbc:", "jdbc:lockstep:"), properties);
      connection = Proxies.of(Connection.class, (method, args) -> watched(lockstep, method, args));
    } finally {
      DriverManager.deregisterDriver(driver);
    }
    connection.setAutoCommit(autoCommit);
    clear();
  }

  /** One that only sorts and locks ahead. */
  static Wire unfused(Database db) throws SQLException {
    return new Wire(db, false, "fuse=false");
  }

  /** Under REPEATABLE READ, MySQL cannot show a table's triggers once a transaction has begun. */
  static Wire sortingAfterWork(Database db, String... settings) throws SQLException {
    Wire wire = new Wire(db, false, settings);
    if (db.target() == Target.MYSQL) {
      wire.connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    return wire;
  }

  /** The connection that {@link Database} knows, for watching its session. */
  Connection vendor() {
    return vendor;
  }

  /** Alters every text on its way to the vendor's driver. */
  void rewrite(UnaryOperator<String> rewrite) {
    this.rewrite = rewrite;
  }

  void clear() {
    texts.clear();
    batches.set(0);
    rearranged = false;
    shortened = false;
    fusedKeys = 0;
  }

  /** The texts prepared or executed since {@link #clear}. */
  List<String> texts() {
    return texts;
  }

  /** The fused statements among them, be they undone or not. */
  List<String> fusedTexts() {
    return texts.stream().filter(FUSED.asPredicate()).toList();
  }

  /** Whether fused statements ran, and no batch did. */
  boolean fused() {
    return !fusedTexts().isEmpty() && batches() == 0;
  }

  /** How many batches the vendor's driver has been told to run. */
  int batches() {
    return batches.get();
  }

  List<String> locks() {
    return texts.stream().filter(Wire::isLock).toList();
  }

  /** On PostgreSQL a check of the query may come first in the same text. */
  static boolean isLock(String text) {
    String sql =
        text.replaceFirst(
            "^SAVEPOINT lockstep_lock_check; .*; RELEASE SAVEPOINT lockstep_lock_check; ", "");
    return LOCK.matcher(sql).lookingAt() && (sql.endsWith(" UPDATE") || sql.endsWith(" UPDATE)"));
  }

  private static int firstLockValue(String text) {
    return 1 + (int) text.chars().limit(text.lastIndexOf(';') + 1).filter(c -> c == '?').count();
  }

  /**
   * Whether the vendor's driver ran other entries, or in another order, than the application gave,
   * or they were fused.
   */
  boolean sorted() {
    return rearranged;
  }

  /** Whether it ran fewer. */
  boolean shortened() {
    return shortened;
  }

  /** How many values the locking queries were given, singly or in an array. */
  int lockedValues() {
    return lockedValues;
  }

  /** Notes the application's batches on their way into Lockstep. */
  private Object watched(Connection lockstep, Method method, Object[] args) throws Throwable {
    Object result = method.invoke(lockstep, args);
    if (!method.getName().matches("(prepare|create)Statement")) {
      return result;
    }
    Entries entries = new Entries();
    return Proxies.of(
        method.getReturnType(),
        (call, values) -> {
          if (call.getName().matches("execute(Large)?Batch|clearBatch")) {
            asked = entries.take();
          }
          Object answer = call.invoke(result, values);
          entries.note(call.getName(), values);
          return answer;
        });
  }

  private Object onConnection(Method method, Object[] args) throws Throwable {
    boolean prepares = method.getName().equals("prepareStatement");
    if (prepares && args[0].equals(TRIAL)) {
      return method.invoke(vendor, args);
    }
    Object result = forward(vendor, method, args, prepares);
    if (prepares || method.getName().equals("createStatement")) {
      return Proxies.of(
          method.getReturnType(),
          new Batches(
              result,
              prepares && locks().contains((String) args[0])
                  ? firstLockValue((String) args[0])
                  : Integer.MAX_VALUE));
    }
    return result;
  }

  private Object forward(Object target, Method method, Object[] args, boolean takesSql)
      throws Throwable {
    if (takesSql) {
      texts.add((String) args[0]);
      awaitsKeys = ((String) args[0]).contains(" lockstep_entries ");
      if (!awaitsKeys && FUSED.matcher((String) args[0]).find()) {
        String sql = (String) args[0];
        int order = sql.lastIndexOf(" ORDER BY ");
        fusedKeys +=
            order < 0
                ? sql.split(" AS SIGNED", -1).length - 1
                : (int) FUSED_KEY.matcher(sql.substring(order)).results().count();
      }
      args[0] = rewrite.apply((String) args[0]);
    }
    return method.invoke(target, args);
  }

  /** One statement's pending batch, as texts. */
  private static final class Entries {
    private final Map<Object, Object> values = new TreeMap<>();
    private List<String> pending = new ArrayList<>();

    void note(String method, Object[] args) {
      if (method.startsWith("set") && args.length > 1) {
        values.put(args[0], args[1] instanceof byte[] bytes ? Arrays.toString(bytes) : args[1]);
      } else if (method.equals("addBatch")) {
        pending.add(args == null ? values.toString() : (String) args[0]);
      }
    }

    List<String> take() {
      List<String> taken = pending;
      pending = new ArrayList<>();
      return taken;
    }
  }

  private final class Batches implements Proxies.Handler {
    private final Object statement;
    private final int firstLockValue;
    private final Entries entries = new Entries();
    private List<String> given = List.of();
    private boolean trial;

    Batches(Object statement, int firstLockValue) {
      this.firstLockValue = firstLockValue;
      this.statement = statement;
    }

    @Override
    public Object handle(Method method, Object[] args) throws Throwable {
      String name = method.getName();
      trial |= name.equals("addBatch") && args != null && args[0].equals(TRIAL);
      if (trial) {
        return method.invoke(statement, args);
      }
      entries.note(name, args);
      if (name.equals("setArray") && awaitsKeys) {
        awaitsKeys = false;
        fusedKeys += ((Object[]) ((java.sql.Array) args[1]).getArray()).length;
      } else if (name.startsWith("set") && args.length > 1) {
        lockedValues +=
            (int) args[0] < firstLockValue ? 0 : args[1] instanceof long[] array ? array.length : 1;

      } else if (name.equals("clearBatch") && fusedKeys > 0) {
        rearranged = true;
        shortened |= fusedKeys < asked.size();
        fusedKeys = 0;
        entries.take();
      } else if (name.equals("clearBatch")) {
        given = entries.take().isEmpty() ? List.of() : asked;
      } else if (name.matches("execute(Large)?Batch")) {
        List<String> sent = entries.take();
        batches.incrementAndGet();
        fusedKeys = 0;
        rearranged |= !given.isEmpty() && !sent.equals(given);
        shortened |= sent.size() < given.size();
        given = List.of();
      }
      return forward(statement, method, args, name.startsWith("execute") && args != null);
    }
  }
}
