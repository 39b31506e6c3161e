package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.sql.Fragment;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Slot;
import dev.lockstep.internal.sql.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One SQL statement with its values, be they parameters or literals. */
public final class BoundStatement {
  /** Stands for a value that Java does not know. */
  private static final Object UNKNOWN = new Object();

  private final Entry entry;
  private final ParsedStatement parsed;

  BoundStatement(Entry entry, ParsedStatement parsed) {
    this.entry = entry;
    this.parsed = parsed;
  }

  /** The statements of these entries, in order. */
  public static List<BoundStatement> of(List<Entry> entries) {
    List<BoundStatement> steps = new ArrayList<>(entries.size());
    for (Entry entry : entries) {
      for (int i = 0; i < entry.statements().size(); i++) {
        steps.add(entry.statement(i));
      }
    }
    return steps;
  }

  public Shape shape() {
    return parsed.shape();
  }

  /** The target of a statement that is known to have one. */
  public Target target() {
    return Objects.requireNonNull(shape().target());
  }

  /** A slot's value: null for NULL, and of no known class if it is unknown. */
  public @Nullable Object object(int index) {
    Slot slot = parsed.slot(index);
    if (slot.parameter() == 0) {
      Object literal = slot.literalValue();
      return literal == null ? UNKNOWN : literal;
    }
    Value value = entry.value(slot.parameter());
    return value == null ? UNKNOWN : value.object();
  }

  /** The value that is bound to a slot; null for a literal, or a parameter that is not set. */
  public @Nullable Value value(int index) {
    int parameter = parsed.slot(index).parameter();
    return parameter == 0 ? null : entry.value(parameter);
  }

  public Slot slot(int index) {
    return parsed.slot(index);
  }

  /** How many of the slots from this one on are parameters. */
  public int parametersFrom(int first) {
    int count = 0;
    for (int index = first; index < parsed.slotCount(); index++) {
      count += parsed.slot(index).parameter() == 0 ? 0 : 1;
    }
    return count;
  }

  /** Whether a driver could merge its VALUES with others'. A parameter after them stops that. */
  public boolean isMergeable() {
    Target target = shape().target();
    int afterRows = target == null ? -1 : target.firstSlotAfterRows();
    return afterRows >= 0 && parametersFrom(afterRows) == 0;
  }

  /** Whether the server gets the slot's object with no conversion that could alter it. */
  public boolean plain(int index) {
    int parameter = parsed.slot(index).parameter();
    Value value = parameter == 0 ? null : entry.value(parameter);
    return value == null || value.plain();
  }

  /** Whether {@link #append} can write this part of the statement. */
  public boolean canAppend(Fragment fragment) {
    for (int index : fragment.slots()) {
      int parameter = parsed.slot(index).parameter();
      if (parameter != 0) {
        Value value = entry.value(parameter);
        if (value == null || !value.repeatable()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Writes part of the statement into a query: literals as written, parameters as bound. */
  public void append(Fragment fragment, Query query) {
    append(fragment, Map.of(), query);
  }

  /** The same, with other SQL in place of some slots. */
  public void append(Fragment fragment, Map<Integer, String> replaced, Query query) {
    int[] slots = fragment.slots();
    for (int i = 0; i < slots.length; i++) {
      query.append(fragment.texts().get(i));
      Slot slot = parsed.slot(slots[i]);
      Value value = slot.parameter() == 0 ? null : entry.value(slot.parameter());
      if (!replaced.isEmpty() && replaced.containsKey(slots[i])) {
        query.append(replaced.get(slots[i]));
      } else if (value == null) {
        query.append(slot.literalSql());
      } else {
        query.append(value);
      }
    }
    query.append(fragment.texts().get(slots.length));
  }
}
