package dev.lockstep.it.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * Paired measurements. Each round measures every contender once, in an order that reverses from
 * round to round, so that a machine's drift falls on all alike. Ratios are taken within a round.
 */
final class Rounds<T> {
  /** Measures one contender. */
  @FunctionalInterface
  interface Measure<T> {
    T of(Contender contender, DataSource pool, int round) throws Exception;
  }

  private final Map<Contender, List<T>> samples = new EnumMap<>(Contender.class);

  /** Runs some rounds that are thrown away, to warm the JVM up, and then those that count. */
  Rounds(
      String title,
      Database db,
      List<Contender> contenders,
      int connections,
      int warmUps,
      int rounds,
      Measure<T> measure)
      throws Exception {
    Map<Contender, HikariDataSource> pools = new EnumMap<>(Contender.class);
    contenders.forEach(contender -> pools.put(contender, contender.pool(db, connections)));
    List<Map.Entry<Contender, HikariDataSource>> order = new ArrayList<>(pools.entrySet());
    System.out.print(Report.name(db.target()) + ": " + title + " ");
    try {
      for (int round = -warmUps; round < rounds; round++) {
        for (Map.Entry<Contender, HikariDataSource> entry : order) {
          T sample = measure.of(entry.getKey(), entry.getValue(), round + warmUps);
          if (round >= 0) {
            samples.computeIfAbsent(entry.getKey(), unused -> new ArrayList<>()).add(sample);
          }
        }
        Collections.reverse(order);
        System.out.print(".");
        System.out.flush();
      }
      System.out.println();
    } finally {
      pools.values().forEach(HikariDataSource::close);
    }
  }

  List<T> of(Contender contender) {
    return samples.getOrDefault(contender, List.of());
  }

  Spread ratio(Contender contender, Contender baseline, ToDoubleFunction<T> figure) {
    List<Integer> rounds = IntStream.range(0, of(contender).size()).boxed().toList();
    return Spread.of(
        rounds,
        i ->
            figure.applyAsDouble(of(contender).get(i)) / figure.applyAsDouble(of(baseline).get(i)));
  }
}
