package dev.lockstep.internal.replay;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The calls that an application made on a result set, without their results. Applications read
 * every row alike, so each row's calls are a path in a trie, and rows that share a path are one
 * run: a million rows cost as much as one.
 */
final class ReadPath {
  private static final int NODE_SIZE = 96;
  private static final int CALENDAR_SIZE = 704;
  private static final int RUN_SIZE = 48;

  /** Past this many ways on from one call, new ones are not looked for among the old. */
  private static final int MAX_BRANCHES = 32;

  /** One call. */
  static final class Node {
    private final @Nullable Node parent;
    private final @Nullable Getter<?, ?, ?> getter;
    private final Object first;
    private final Object second;
    private @Nullable Node child;
    private @Nullable Node sibling;

    private Node(
        @Nullable Node parent, @Nullable Getter<?, ?, ?> getter, Object first, Object second) {
      this.parent = parent;
      this.getter = getter;
      this.first = first;
      this.second = second;
    }

    boolean is(Getter<?, ?, ?> method) {
      return method.equals(getter);
    }

    /** The number or the label of the column that it reads; null if it reads none. */
    @Nullable Object column() {
      return first instanceof Integer || first instanceof String ? first : null;
    }

    @SuppressWarnings("unchecked") // The arguments are the ones that this getter was given.
    @Nullable Object call(ResultSet results) throws SQLException {
      return ((Getter<Object, Object, ?>) Objects.requireNonNull(getter))
          .get(results, first, second);
    }
  }

  /** Receives each call in turn. */
  @FunctionalInterface
  interface Visitor {
    void visit(Node call) throws SQLException;
  }

  private static final class Run {
    final Node last;
    long rows = 1;

    Run(Node last) {
      this.last = last;
    }
  }

  private final Node root = new Node(null, null, Getter.NONE, Getter.NONE);
  private final List<Run> runs = new ArrayList<>(2);
  private Node current = root;

  /** Adds a call, and returns how many bytes of heap that took. */
  @SuppressWarnings("ReferenceEquality") // Getters are singletons.
  int add(Getter<?, ?, ?> getter, Object first, Object second) {
    Node expected = current.child;
    if (expected != null
        && expected.getter == getter
        && expected.first == first
        && expected.second == second) {
      current = expected;
      return 0;
    }
    return branch(getter, first, second);
  }

  @SuppressWarnings("ReferenceEquality") // Getters are singletons.
  private int branch(Getter<?, ?, ?> getter, Object first, Object second) {
    int tried = 0;
    for (Node node = current.child; node != null && tried++ < MAX_BRANCHES; node = node.sibling) {
      if (node.getter == getter && node.first.equals(first) && node.second.equals(second)) {
        current = node;
        return 0;
      }
    }
    Node node = new Node(current, getter, first, second);
    node.sibling = current.child;
    current.child = node;
    current = node;
    return NODE_SIZE + size(first) + size(second);
  }

  /** Ends the calls on one row, and returns how many bytes of heap that took. */
  @SuppressWarnings("ReferenceEquality") // A node stands for its whole path.
  int endRow() {
    Node last = current;
    current = root;
    Run run = runs.isEmpty() ? null : runs.get(runs.size() - 1);
    if (run != null && run.last == last) {
      run.rows++;
      return 0;
    }
    runs.add(new Run(last));
    return RUN_SIZE;
  }

  void forEach(Visitor visitor) throws SQLException {
    for (Run run : runs) {
      visit(run.last, run.rows, visitor);
    }
    visit(current, 1, visitor);
  }

  private static int size(Object argument) {
    if (argument instanceof String) {
      return 48 + 2 * ((String) argument).length();
    }
    boolean small = argument instanceof Number || argument instanceof Class;
    return small || argument.equals(Getter.NONE) ? 0 : CALENDAR_SIZE;
  }

  private static void visit(Node last, long times, Visitor visitor) throws SQLException {
    Deque<Node> calls = new ArrayDeque<>();
    for (Node node = last; node.parent != null; node = node.parent) {
      calls.addFirst(node);
    }
    for (long i = 0; i < times; i++) {
      for (Node call : calls) {
        visitor.visit(call);
      }
    }
  }
}
