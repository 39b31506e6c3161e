package dev.lockstep.internal.metrics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.Descriptor;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.OpenDataException;

/**
 * An MBean with no operation and no attribute that can be written. It has no MXBean interface,
 * because JMX cannot call one whose package the module does not export.
 */
public abstract class ReadOnlyBean implements DynamicMBean {
  /** Reads one attribute. */
  protected interface Getter {
    Object get() throws OpenDataException;
  }

  private final String description;
  private final Descriptor kind;
  private final Map<String, Getter> getters = new HashMap<>();
  private final List<MBeanAttributeInfo> attributes = new ArrayList<>();

  protected ReadOnlyBean(String description, Descriptor kind) {
    this.description = description;
    this.kind = kind;
  }

  protected final void attribute(String name, String type, Descriptor about, Getter getter) {
    attributes.add(new MBeanAttributeInfo(name, type, name, true, false, false, about));
    getters.put(name, getter);
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] all = attributes.toArray(new MBeanAttributeInfo[0]);
    return new MBeanInfo(getClass().getName(), description, all, null, null, null, kind);
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    Getter getter = getters.get(name);
    if (getter == null) {
      throw new AttributeNotFoundException("No such attribute: " + name);
    }
    try {
      return getter.get();
    } catch (OpenDataException e) {
      throw new IllegalStateException("Lockstep could not read " + name, e);
    }
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList found = new AttributeList();
    for (String name : names) {
      try {
        found.add(new Attribute(name, getAttribute(name)));
      } catch (AttributeNotFoundException unknown) {
        // JMX asks that it be left out.
      }
    }
    return found;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException("Read-only attribute: " + attribute.getName());
  }

  @Override
  public AttributeList setAttributes(AttributeList values) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String name, Object[] arguments, String[] types) throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(name), "No such operation: " + name);
  }
}
