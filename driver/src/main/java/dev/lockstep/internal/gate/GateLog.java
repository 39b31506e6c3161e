package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.log.Log;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** What the Gate says in the log, and the lines of settings that it suggests there. */
final class GateLog {
  private static final Log log = Log.of("gate");

  private GateLog() {}

  static void closed(List<TableActivity> tables) {
    log.warn(
        "A deadlock storm has closed the gate of "
            + names(tables)
            + ": transactions that lock them now take turns. To keep it closed, so that no storm"
            + " is needed, set:"
            + lines(tables));
  }

  static void opened(List<TableActivity> tables) {
    log.info(
        "The deadlock storm has passed, and the gate of "
            + names(tables)
            + " is open again. To keep it closed for good, set:"
            + lines(tables));
  }

  static void waitedInVain(String server, String table) {
    if (log.once(List.of(server, table))) {
      log.warn(
          "A transaction waited all of lockstep.gate-wait at the gate of "
              + table
              + " and went on without its turn. Raise the setting if transactions are meant to"
              + " queue that long.");
    }
  }

  static void cameHoldingLocks(
      String server, String first, String table, Collection<TableActivity> gates) {
    if (log.once(List.of(server, first, table))) {
      log.warn(
          "A transaction came to the gate of "
              + table
              + " holding locks on "
              + first
              + ", so it could not wait for its turn. For it to wait from the start, set:"
              + line(first, gateFor(gates))
              + (gates.size() == 1 && !gates.iterator().next().isAuto() ? "" : lines(gates)));
    }
  }

  /** The lines of a settings file that put the tables behind one named gate. */
  static String lines(Collection<TableActivity> tables) {
    String gate = gateFor(tables);
    return tables.stream().map(table -> line(table.table, gate)).collect(Collectors.joining());
  }

  private static String line(String table, String gate) {
    return "\n  " + Suggestions.line(table, "gate", gate);
  }

  /** A gate that one of the tables has already, as others may share it; or else a new name. */
  private static String gateFor(Collection<TableActivity> tables) {
    for (TableActivity table : tables) {
      if (table.gate != null) {
        return table.gate;
      }
    }
    return Suggestions.gateName(tables.iterator().next().table);
  }

  private static String names(List<TableActivity> tables) {
    return tables.stream().map(table -> table.table).collect(Collectors.joining(", "));
  }
}
