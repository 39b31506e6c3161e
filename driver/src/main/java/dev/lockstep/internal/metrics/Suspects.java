package dev.lockstep.internal.metrics;

import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The tables and the methods that reports have suggested settings for. */
public final class Suspects {
  /** Past so many of either, new ones are only in their reports. */
  static final int MAX = 200;

  private final SortedSet<String> tables = new TreeSet<>();
  private final SortedSet<String> methods = new TreeSet<>();

  Suspects() {}

  /** The method is empty if the report named none. */
  public synchronized void add(Collection<String> victimsTables, String method) {
    victimsTables.forEach(table -> add(table, tables));
    add(method, methods);
  }

  private static void add(String name, SortedSet<String> names) {
    if (!name.isEmpty() && names.size() < MAX) {
      names.add(name);
    }
  }

  public synchronized List<String> tables() {
    return List.copyOf(tables);
  }

  public synchronized List<String> methods() {
    return List.copyOf(methods);
  }
}
