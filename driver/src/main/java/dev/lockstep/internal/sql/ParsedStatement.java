package dev.lockstep.internal.sql;

import java.util.List;

/** One statement of a script: its shape, and the values that were lifted out of it. */
public final class ParsedStatement {
  private final Shape shape;
  private final List<Slot> slots;

  ParsedStatement(Shape shape, List<Slot> slots) {
    this.shape = shape;
    this.slots = List.copyOf(slots);
  }

  public Shape shape() {
    return shape;
  }

  /** Returns a literal or parameter by its position in this statement, from 0. */
  public Slot slot(int index) {
    return slots.get(index);
  }

  public int slotCount() {
    return slots.size();
  }
}
