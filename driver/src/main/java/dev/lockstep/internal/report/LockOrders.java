package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.contention.CallSite;
import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.log.Log;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The early warning: remembers which table was locked before which, and spots the reverse. */
final class LockOrders {
  private static final Log log = Log.of("report");

  /** Past this many, new pairs are not remembered. */
  static final int MAX_PAIRS = 2_000;

  private static final int MAX_WARNINGS = 50;

  /** Where one table was first locked after another. */
  private static final class Order {
    final String site = CallSite.here(3);
    final @Nullable String gateway;

    Order(LockSequence trail) {
      gateway = Side.gatewayOf(trail.first().statement);
    }
  }

  /** By the earlier table and then the later, so that a look-up makes no key. */
  private final Map<String, Map<String, Order>> orders = new ConcurrentHashMap<>();

  private final AtomicInteger pairs = new AtomicInteger();
  private final Set<Set<String>> warned = ConcurrentHashMap.newKeySet();

  /** Notes a trail's newest step. The tables of one statement are in no known order. */
  void note(LockSequence trail, StatementSummary statement, Settings settings) {
    for (int i = 0; i < statement.tables.size(); i++) {
      String later = statement.tables.get(i);
      LockSequence.Item step = trail.lockedBefore(later, statement) ? null : trail.first();
      for (; step != null && step.next != null; step = step.next) {
        for (int j = 0; j < step.statement.tables.size(); j++) {
          note(step.statement.tables.get(j), later, trail, settings);
        }
      }
    }
  }

  private void note(String earlier, String later, LockSequence trail, Settings settings) {
    if (find(earlier, later) != null || pairs.get() >= MAX_PAIRS) {
      return;
    }
    Order order = new Order(trail);
    if (orders
            .computeIfAbsent(earlier, unused -> new ConcurrentHashMap<>())
            .putIfAbsent(later, order)
        == null) {
      pairs.incrementAndGet();
    }
    Order reverse = find(later, earlier);
    if (reverse == null) {
      return;
    }
    Remedies remedies = new Remedies(settings);
    List<@Nullable String> gateways = Arrays.asList(reverse.gateway, order.gateway);
    if (!remedies.shareGate(gateways)
        && !remedies.areParentAndChild(earlier, later)
        && warned.size() < MAX_WARNINGS
        && warned.add(Set.of(earlier, later))) {
      log.info(
          ReportText.earlyWarning(
              later,
              earlier,
              reverse.site,
              order.site,
              remedies.gate(gateways, List.of(later, earlier), true)));
    }
  }

  private @Nullable Order find(String earlier, String later) {
    return orders.getOrDefault(earlier, Map.of()).get(later);
  }
}
