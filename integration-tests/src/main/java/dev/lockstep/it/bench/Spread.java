package dev.lockstep.it.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The median of some measurements, with their quartiles. */
record Spread(double low, double median, double high) {
  static <T> Spread of(List<T> samples, ToDoubleFunction<T> figure) {
    double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
    return new Spread(quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75));
  }

  static double quantile(double[] sorted, double share) {
    if (sorted.length == 0) {
      return Double.NaN;
    }
    double place = share * (sorted.length - 1);
    double below = sorted[(int) Math.floor(place)];
    return below + (sorted[(int) Math.ceil(place)] - below) * (place - Math.floor(place));
  }

  String format(int digits) {
    String number = "%,." + digits + "f";
    return String.format(
        Locale.ROOT, number + " (" + number + "–" + number + ")", median, low, high);
  }

  String medianOnly(int digits) {
    return String.format(Locale.ROOT, "%,." + digits + "f", median);
  }
}
