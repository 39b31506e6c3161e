package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** Damages the examples by dropping, repeating and splicing their parts. */
final class Mutations {
  private static final List<Examples.Example> EXAMPLES = Examples.all();
  private static final Pattern BOUNDARY = Pattern.compile("\\b|(?<=\\W)(?=\\W)");

  private Mutations() {}

  /** Returns a damaged example, given a source of numbers below a bound. */
  static Examples.Example of(IntUnaryOperator below) {
    Examples.Example example = EXAMPLES.get(below.applyAsInt(EXAMPLES.size()));
    List<String> parts = partsOf(example);
    for (int edits = 1 + below.applyAsInt(3); edits > 0; edits--) {
      List<String> donor =
          below.applyAsInt(2) == 0
              ? parts
              : partsOf(EXAMPLES.get(below.applyAsInt(EXAMPLES.size())));
      int from = below.applyAsInt(donor.size());
      List<String> graft =
          List.copyOf(donor.subList(from, Math.min(donor.size(), from + 1 + below.applyAsInt(6))));
      int at = below.applyAsInt(parts.size());
      switch (below.applyAsInt(4)) {
        case 0 -> parts.set(at, "");
        case 1 -> parts.set(at, graft.get(0));
        case 2 -> parts.addAll(at, graft);
        default -> parts.add(at, String.join("", graft).repeat(1 + below.applyAsInt(30)));
      }
    }
    return new Examples.Example(example.syntax(), String.join("", parts), Map.of());
  }

  private static List<String> partsOf(Examples.Example example) {
    return new ArrayList<>(List.of(BOUNDARY.split(example.sql(), -1)));
  }
}
