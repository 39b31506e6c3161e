package dev.lockstep.internal.sql;

import java.util.Arrays;
import java.util.List;

/** Runnable SQL cut from a statement: texts, with one of the statement's slots between each two. */
public final class Fragment {
  private final List<String> texts;
  private final int firstSlot;

  Fragment(List<String> texts, int firstSlot) {
    this.texts = List.copyOf(texts);
    this.firstSlot = firstSlot;
  }

  /** Returns one more text than there are slots. */
  public List<String> texts() {
    return texts;
  }

  public int[] slots() {
    int[] slots = new int[texts.size() - 1];
    Arrays.setAll(slots, i -> firstSlot + i);
    return slots;
  }

  @Override
  public String toString() {
    return String.join("?", texts);
  }
}
