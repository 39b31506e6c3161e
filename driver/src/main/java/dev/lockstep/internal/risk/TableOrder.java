package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.Cause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Remembers which table transactions lock before which, and finds the reverse. */
final class TableOrder {
  /** Past this many, new orders are still compared with the known ones, but are not kept. */
  static final int MAX_ORDERS = 10_000;

  /** One table was held while a transaction took its first lock on another. */
  private static final class Order {
    final boolean holdsExclusive;
    final boolean wantsExclusive;
    final Set<String> codeGuards;
    final Set<String> settingGuards;
    final Risk.Pair statements;
    final Forecast forecast;

    Order(Locks locks, Lock held, Lock wanted) {
      holdsExclusive = held.exclusive;
      wantsExclusive = wanted.exclusive;
      codeGuards = locks.guards.inCode(held.table, held.position);
      codeGuards.retainAll(locks.guards.inCode(wanted.table, held.position));
      settingGuards = withItself(locks, held.table, held.position);
      settingGuards.retainAll(withItself(locks, wanted.table, held.position));
      statements = new Risk.Pair(held.step, wanted.step);
      forecast = Forecast.of(locks, wanted.position, List.of(held.table.name, wanted.table.name));
    }

    /** So a table has a guard in common with the child whose {@code parent} it is. */
    private static Set<String> withItself(Locks locks, Table table, int position) {
      Set<String> guards = locks.guards.inSettings(table, position);
      guards.add(table.name);
      return guards;
    }

    /** All that decides whether it is a risk, and of what outcome. */
    List<Object> effect() {
      return List.of(holdsExclusive, wantsExclusive, codeGuards, settingGuards, forecast.outcome);
    }

    boolean conflictsWith(Order reverse) {
      return (holdsExclusive || reverse.wantsExclusive)
          && (wantsExclusive || reverse.holdsExclusive)
          && Collections.disjoint(codeGuards, reverse.codeGuards);
    }
  }

  /** By the database, the earlier table and the later one. */
  private final Map<List<String>, List<Order>> orders = new HashMap<>();

  private int size;

  /** Only a table's first lock counts, so a loop over two tables keeps one order. */
  void find(Locks locks, Consumer<Risk> found) {
    Map<String, Lock> strongest = new LinkedHashMap<>();
    for (Lock lock : locks.all) {
      if (!strongest.containsKey(lock.table.name) && lock.mayWait()) {
        for (Lock held : strongest.values()) {
          // The tables of one statement are locked in no known order.
          if (held.position < lock.position) {
            add(locks, held, lock, found);
          }
        }
      }
      strongest.merge(
          lock.table.name, lock, (old, next) -> old.exclusive || !next.exclusive ? old : next);
    }
  }

  private void add(Locks locks, Lock held, Lock wanted, Consumer<Risk> found) {
    String earlier = held.table.name;
    String later = wanted.table.name;
    Order order = new Order(locks, held, wanted);
    List<String> key = List.of(locks.recording.server, earlier, later);
    List<Order> alike = new ArrayList<>(orders.getOrDefault(key, List.of()));
    alike.removeIf(known -> !known.effect().equals(order.effect()));
    if (size < MAX_ORDERS
        && alike.size() < Risk.MAX_PLACES
        && alike.stream()
            .noneMatch(known -> known.statements.identity.equals(order.statements.identity))) {
      orders.computeIfAbsent(key, unused -> new ArrayList<>()).add(order);
      size++;
    }
    for (Order reverse :
        orders.getOrDefault(List.of(locks.recording.server, later, earlier), List.of())) {
      if (order.conflictsWith(reverse)) {
        Forecast forecast =
            Collections.disjoint(order.settingGuards, reverse.settingGuards)
                ? reverse.forecast.orWorse(order.forecast)
                : Forecast.ORDERED;
        List<String> tables = Stream.of(earlier, later).sorted().collect(Collectors.toList());
        found.accept(
            new Risk(
                Risk.Kind.TABLE_ORDER,
                tables,
                Cause.TABLE_ORDER,
                forecast,
                reverse.statements,
                order.statements));
      }
    }
  }
}
