package dev.lockstep.internal.view;

import static javax.management.ImmutableDescriptor.EMPTY_DESCRIPTOR;

import dev.lockstep.internal.metrics.ReadOnlyBean;
import java.util.List;
import java.util.Map;
import javax.management.ImmutableDescriptor;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/** Shows the {@link Status} in open types, which a console reads without Lockstep's classes. */
public final class StatusBean extends ReadOnlyBean {
  public StatusBean() {
    super("What Lockstep is doing", new ImmutableDescriptor("immutableInfo=true"));
    Status.FIELDS.forEach(this::add);
    add("configBad", int.class, Status::badConfigGauge);
    for (Mode mode : Mode.values()) {
      add("mode" + capitalised(mode.label()), int.class, () -> Status.modeGauge(mode));
    }
  }

  private void add(Status.Field field) {
    switch (field.type) {
      case TEXT:
        add(field.name, String.class, field.value::get);
        break;
      case BOOLEAN:
        add(field.name, boolean.class, field.value::get);
        break;
      case TEXTS:
        add(field.name, String[].class, () -> open(field.value.get()));
        break;
      case RECORDS:
        add(field.name, CompositeData[].class, () -> records(field));
        break;
    }
  }

  private void add(String name, Class<?> type, Getter getter) {
    attribute(capitalised(name), type.getName(), EMPTY_DESCRIPTOR, getter);
  }

  private static CompositeData[] records(Status.Field field) throws OpenDataException {
    List<?> records = (List<?>) field.value.get();
    CompositeData[] all = new CompositeData[records.size()];
    for (int i = 0; i < all.length; i++) {
      all[i] = record(field.name, (Map<?, ?>) records.get(i));
    }
    return all;
  }

  private static CompositeData record(String name, Map<?, ?> record) throws OpenDataException {
    String[] keys = record.keySet().stream().map(String.class::cast).toArray(String[]::new);
    Object[] values = record.values().stream().map(StatusBean::open).toArray();
    OpenType<?>[] types = new OpenType<?>[values.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = typeOf(values[i]);
    }
    return new CompositeDataSupport(new CompositeType(name, name, keys, keys, types), keys, values);
  }

  private static Object open(Object value) {
    return value instanceof List
        ? ((List<?>) value).stream().map(String.class::cast).toArray(String[]::new)
        : value;
  }

  private static OpenType<?> typeOf(Object value) throws OpenDataException {
    for (OpenType<?> type : List.of(SimpleType.STRING, SimpleType.BOOLEAN, SimpleType.DOUBLE)) {
      if (type.isValue(value)) {
        return type;
      }
    }
    return ArrayType.getArrayType(SimpleType.STRING);
  }

  private static String capitalised(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }
}
