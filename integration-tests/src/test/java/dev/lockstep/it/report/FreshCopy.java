package dev.lockstep.it.report;

import dev.lockstep.LockstepDriver;
import dev.lockstep.internal.view.Status;
import dev.lockstep.it.support.Database;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** A copy of Lockstep in a class loader of its own, which has seen no other test. */
final class FreshCopy {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  private final URLClassLoader loader;
  private final Driver driver;
  private final Set<ObjectName> othersBeans = statusBeans();
  private final List<Connection> connections = new ArrayList<>();

  FreshCopy() throws ReflectiveOperationException, JMException {
    ClassLoader allButLockstep =
        new ClassLoader(FreshCopy.class.getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("dev.lockstep.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL jar = LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation();
    loader = new URLClassLoader(new URL[] {jar}, allButLockstep);
    driver =
        (Driver) loader.loadClass(LockstepDriver.class.getName()).getConstructor().newInstance();
  }

  /** With autocommit off. Its properties hold the password, and one more secret. */
  Connection connect(Database db) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of("user", db.user(), "password", db.password(), "token", "secret-property"));
    Connection connection = driver.connect(db.lockstepUrl(), properties);
    connections.add(connection);
    connection.setAutoCommit(false);
    return connection;
  }

  /** What the endpoint would show. */
  Map<?, ?> status() throws ReflectiveOperationException {
    return (Map<?, ?>) loader.loadClass(Status.class.getName()).getMethod("read").invoke(null);
  }

  /** Every attribute of its MBean, with lists and maps in place of the open types. */
  Map<String, Object> jmx() {
    try {
      Map<String, Object> attributes = new HashMap<>();
      for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(bean()).getAttributes()) {
        attributes.put(
            attribute.getName(), plain(SERVER.getAttribute(bean(), attribute.getName())));
      }
      return attributes;
    } catch (JMException e) {
      throw new AssertionError(e);
    }
  }

  ObjectName bean() throws JMException {
    return statusBeans().stream()
        .filter(name -> !othersBeans.contains(name))
        .findAny()
        .orElseThrow();
  }

  void switchOff() throws JMException {
    ObjectName name = new ObjectName(bean().toString().replace("Status", "Switch"));
    SERVER.setAttribute(name, new Attribute("Enabled", false));
  }

  void close() throws SQLException, ReflectiveOperationException, IOException {
    for (Connection connection : connections) {
      connection.close();
    }
    driver.getClass().getMethod("deregister").invoke(null);
    loader.close();
  }

  private static Set<ObjectName> statusBeans() throws JMException {
    return SERVER.queryNames(new ObjectName("dev.lockstep:type=Status,*"), null);
  }

  private static Object plain(Object value) {
    if (value instanceof CompositeData data) {
      Map<String, Object> record = new HashMap<>();
      data.getCompositeType().keySet().forEach(key -> record.put(key, plain(data.get(key))));
      return record;
    }
    return value instanceof Object[] array
        ? Arrays.stream(array).map(FreshCopy::plain).toList()
        : value;
  }
}
