package dev.lockstep.internal.report;

import java.util.List;

/** Lines of settings that would prevent a deadlock, or why there are none. */
final class Remedy {
  /** What the lines do, as an instruction; or, if there are no lines, why. */
  final String summary;

  final List<String> lines;

  /** What else must hold for the lines to work; may be empty. */
  final String caveat;

  Remedy(String summary, List<String> lines, String caveat) {
    this.summary = summary;
    this.lines = lines;
    this.caveat = caveat;
  }

  static Remedy none(String reason) {
    return new Remedy(reason, List.of(), "");
  }
}
