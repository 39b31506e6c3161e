package dev.lockstep.it.bench;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Draws the main job's commits a second as SVG bars, one group for each database. */
final class Chart {
  private static final int WIDTH = 720;
  private static final int LEFT = 130;
  private static final int LONGEST = 400;
  private static final int ROW = 20;

  private record Bar(double commitsPerSecond, double failedShare) {}

  private final Map<String, Map<Contender, Bar>> groups = new LinkedHashMap<>();

  void add(String database, Contender contender, double commitsPerSecond, double failedShare) {
    groups
        .computeIfAbsent(database, unused -> new LinkedHashMap<>())
        .put(contender, new Bar(commitsPerSecond, failedShare));
  }

  boolean isEmpty() {
    return groups.isEmpty();
  }

  String svg() {
    double most =
        groups.values().stream()
            .flatMap(bars -> bars.values().stream())
            .mapToDouble(Bar::commitsPerSecond)
            .max()
            .orElse(1);
    StringBuilder body =
        new StringBuilder(
            text(
                12,
                24,
                "font-weight='bold'",
                "Commits a second: 8 threads, each updating 100 of 2,000 rows in random order"));
    int y = 32;
    for (Map.Entry<String, Map<Contender, Bar>> group : groups.entrySet()) {
      y += ROW + 6;
      body.append(text(12, y, "font-weight='bold'", group.getKey()));
      for (Map.Entry<Contender, Bar> entry : group.getValue().entrySet()) {
        y += ROW;
        Bar bar = entry.getValue();
        int length = (int) Math.max(1, LONGEST * bar.commitsPerSecond() / most);
        String failed =
            bar.failedShare() > 0
                ? String.format(Locale.ROOT, ", %.0f%% failed", 100 * bar.failedShare())
                : "";
        body.append(text(LEFT - 8, y, "text-anchor='end'", entry.getKey().title()))
            .append(
                String.format(
                    Locale.ROOT,
                    "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>\n",
                    LEFT,
                    y - 12,
                    length,
                    entry.getKey() == Contender.LOCKSTEP ? "#1f6feb" : "#afb8c1"))
            .append(
                text(
                    LEFT + length + 6,
                    y,
                    "",
                    String.format(Locale.ROOT, "%,.0f", bar.commitsPerSecond()) + failed));
      }
    }
    return String.format(
            Locale.ROOT,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n",
            WIDTH,
            y + ROW)
        + "<rect width='100%' height='100%' fill='white'/>\n"
        + body
        + "</svg>\n";
  }

  private static String text(int x, int y, String attributes, String text) {
    return String.format(Locale.ROOT, "<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes, text);
  }
}
