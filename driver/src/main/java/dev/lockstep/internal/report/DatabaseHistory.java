package dev.lockstep.internal.report;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;

/** What is known of the traffic on one database, from every connection of this process to it. */
final class DatabaseHistory {
  private static final int MAX_DATABASES = 256;

  private static final Cache<String, DatabaseHistory> databases =
      Caffeine.newBuilder().maximumSize(MAX_DATABASES).executor(Runnable::run).build();

  final RecentTransactions trails = new RecentTransactions();
  final LockOrders lockOrders = new LockOrders();
  final Incidents incidents = new Incidents(System::nanoTime);

  private DatabaseHistory() {}

  static DatabaseHistory of(String server) {
    return databases.get(server, unused -> new DatabaseHistory());
  }
}
