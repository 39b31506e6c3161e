package dev.lockstep.it.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** The demo's last lines, which say what its table shows. */
final class Summary {
  private record Row(String workload, Outcome vendor, Outcome lockstep) {
    int gain() {
      return lockstep.committed() - vendor.committed();
    }

    String against(ToIntFunction<Outcome> column) {
      return " (" + column.applyAsInt(lockstep) + " against " + column.applyAsInt(vendor) + ")";
    }

    String rates() {
      return String.format(
          Locale.ROOT,
          " (%.1f against %.1f)",
          lockstep.commitsPerSecond(),
          vendor.commitsPerSecond());
    }
  }

  private final List<Row> rows = new ArrayList<>();

  void add(String workload, Outcome vendor, Outcome lockstep) {
    rows.add(new Row(workload, vendor, lockstep));
  }

  List<String> lines() {
    Function<Row, String> commits = row -> row.against(Outcome::committed);
    List<String> lines = new ArrayList<>();
    lines.add(
        "Failed transactions: %s through the vendor's driver, and %s through Lockstep."
            .formatted(failures(Row::vendor), failures(Row::lockstep)));
    lines.add(
        list(
            "Lockstep still had failures in",
            row -> row.lockstep.failed() > 0,
            row -> row.against(Outcome::failed)));
    lines.add(
        list(
            "Lockstep committed more than the vendor's driver in", row -> row.gain() > 0, commits));
    lines.add(
        list(
            "Lockstep committed as many as the vendor's driver in",
            row -> row.gain() == 0,
            commits));
    lines.add(
        list(
            "Lockstep committed fewer than the vendor's driver in",
            row -> row.gain() < 0,
            commits));
    // A run lasts until its last transaction ends, so the two columns can disagree.
    lines.add(
        list(
            "Lockstep took longer, and so made fewer commits a second, in",
            row ->
                row.gain() >= 0 && row.lockstep.commitsPerSecond() < row.vendor.commitsPerSecond(),
            Row::rates));
    lines.add(
        list(
            "Rows were WRONG through the vendor's driver in",
            row -> !row.vendor.rowsCorrect(),
            row -> ""));
    lines.add(
        list("Rows were WRONG through Lockstep in", row -> !row.lockstep.rowsCorrect(), row -> ""));
    if (rows.stream().allMatch(row -> row.vendor.rowsCorrect() && row.lockstep.rowsCorrect())) {
      lines.add("The rows were correct after every run.");
    }
    lines.removeIf(String::isEmpty);
    return lines;
  }

  private int failures(Function<Row, Outcome> side) {
    return rows.stream().map(side).mapToInt(Outcome::failed).sum();
  }

  /** Empty if it holds for no workload. */
  private String list(String claim, Predicate<Row> holds, Function<Row, String> figures) {
    String workloads =
        rows.stream()
            .filter(holds)
            .map(row -> row.workload + figures.apply(row))
            .collect(Collectors.joining("; "));
    return workloads.isEmpty() ? "" : claim + ": " + workloads + ".";
  }
}
