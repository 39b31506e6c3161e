package dev.lockstep.internal.metrics;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.OpenDataException;

/**
 * The MBeans of one copy of Lockstep. Where the JVM has another, as with two web applications, the
 * names of this one end in {@code copy=2} or the next free number. Not thread-safe.
 */
final class MBeans {
  private static final Pattern PLAIN = Pattern.compile("[^,=:\"*?\\n]+");

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final List<ObjectName> names = new ArrayList<>();
  private final String copy;

  MBeans(CounterSet total, Switch state) {
    String suffix = "";
    for (int next = 2; !register("type=Total" + suffix, bean(total)); next++) {
      suffix = ",copy=" + next;
    }
    copy = suffix;
    register("type=Switch" + copy, new SwitchBean(state));
  }

  void addTable(String table, CounterSet counters) {
    String name = PLAIN.matcher(table).matches() ? table : ObjectName.quote(table);
    register("type=Table,name=" + name + copy, bean(counters));
  }

  void add(String type, ReadOnlyBean bean) {
    register("type=" + type + copy, bean);
  }

  /** The total goes last, since its name is what reserves the others. */
  void unregister() {
    for (int i = names.size() - 1; i >= 0; i--) {
      try {
        server.unregisterMBean(names.get(i));
      } catch (JMException alreadyGone) {
        // A container may have removed it.
      }
    }
  }

  /** Returns false if the name is taken. */
  private boolean register(String properties, DynamicMBean bean) {
    try {
      ObjectName name = new ObjectName("dev.lockstep:" + properties);
      names.add(server.registerMBean(bean, name).getObjectName());
      return true;
    } catch (InstanceAlreadyExistsException taken) {
      return false;
    } catch (JMException e) {
      throw new IllegalStateException("Lockstep could not register an MBean", e);
    }
  }

  private static DynamicMBean bean(CounterSet counters) {
    try {
      return new CounterBean(counters);
    } catch (OpenDataException e) {
      throw new IllegalStateException("Lockstep could not describe its counters", e);
    }
  }
}
