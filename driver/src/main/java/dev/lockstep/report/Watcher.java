package dev.lockstep.report;

import dev.lockstep.call.Call;
import dev.lockstep.config.Settings;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.dialect.Testimony;
import dev.lockstep.event.Observer;
import dev.lockstep.event.Refusal;
import dev.lockstep.event.Tactic;
import dev.lockstep.log.Log;
import dev.lockstep.own.OwnSql;
import dev.lockstep.sql.Shape;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Follows one connection's transactions. Its session calls it from one thread at a time. */
final class Watcher implements Observer {
  private static final Log log = Log.of("report");

  private final Settings settings;
  private final Ledger ledger;
  private final String server;
  private final Scene scene;
  private final Testimony testimony;
  private final Inquiry inquiry;

  private boolean sessionAsked;
  private long session = Testimony.NO_SESSION;

  private boolean open;
  private long began;
  private long callBegan;
  private @Nullable Trail trail;

  /** What Order did with the running call. */
  private @Nullable Tactic tactic;

  private String tacticReason = "";

  /** Of the deadlock whose outcome is awaited. */
  private @Nullable String lostTable;

  private @Nullable Incident incident;

  Watcher(OwnSql sql, Dialect dialect, Settings settings, Ledger ledger) {
    this.settings = settings;
    this.ledger = ledger;
    server = dialect.server();
    scene = Scene.of(server);
    testimony = new Testimony(sql, dialect);
    inquiry = new Inquiry(testimony, dialect, settings);
  }

  @Override
  public void running(Call call) {
    callBegan = System.nanoTime();
    tactic = null;
    if (!open) {
      open = true;
      began = callBegan;
    }
    List<Shape> shapes = call.shapes();
    for (int i = 0; i < shapes.size() && call.count() > 0; i++) {
      Shape shape = shapes.get(i);
      if (shape.mayLock()) {
        follow(Sighting.of(shape), call.isSingleStatement() ? 1 : Math.max(call.count(), 2));
      }
    }
  }

  private void follow(Sighting statement, int executions) {
    Trail current = trail;
    if (current == null) {
      if (!sessionAsked) {
        sessionAsked = true;
        session = testimony.sessionId();
      }
      current = new Trail(session, statement, callBegan);
      trail = current;
      scene.trails.began(current);
    }
    if (current.add(statement, executions, callBegan)) {
      scene.lockOrders.note(current, statement, settings);
    }
  }

  @Override
  public void ended() {
    Trail finished = trail;
    trail = null;
    open = false;
    if (finished != null) {
      long now = System.nanoTime();
      scene.trails.ended(finished, now);
      ledger.total().time(Figure.TRANSACTIONS, now - began);
      for (Trail.Step step = finished.first(); step != null; step = step.next) {
        List<String> tables = step.statement.tables;
        for (int i = 0; i < tables.size(); i++) {
          Figures figures =
              finished.lockedBefore(tables.get(i), step.statement)
                  ? null
                  : ledger.table(tables.get(i));
          if (figures != null) {
            figures.time(Figure.TRANSACTIONS, now - began);
          }
        }
      }
    }
  }

  @Override
  public void ordered(TableName table, Tactic chosen, String reason, int collapsed) {
    tactic = chosen;
    tacticReason = reason;
    String name = table.simpleName();
    ledger.add(name, Figure.BATCHES, label(chosen), 1);
    if (chosen == Tactic.PASS) {
      ledger.add(name, Figure.PASSED, reason, 1);
    }
    if (collapsed > 0) {
      ledger.add(name, Figure.COLLAPSED, "", collapsed);
    }
  }

  @Override
  public void recipeSkipped(TableName table, String recipe, String reason) {
    ledger.addTrouble(table.simpleName(), Figure.RECIPES_SKIPPED, recipe);
    if (log.once(List.of(server, table.simpleName(), recipe, reason))) {
      log.info(
          "A statement on "
              + table
              + " ran without its "
              + recipe
              + " setting: "
              + reason
              + ". Repeats are counted, and not logged.");
    }
  }

  @Override
  public void deadlocked(@Nullable Call call, SQLException exception) {
    incident = null;
    Loss loss = loss(call, exception);
    lostTable = loss.table();
    ledger.addTrouble(lostTable, Figure.DEADLOCKS, "");
    incident = scene.incidents.count(loss, "deadlock", settings.logValues());
    if (incident != null && incident.claim()) {
      explain(incident, loss);
    }
    inquiry.deadlockOver();
  }

  private void explain(Incident fresh, Loss loss) {
    // The winner is already running on, so its trail is picked up before any query is sent.
    List<Trail> neighbours = scene.trails.during(loss.callBegan, loss.noticed, trail);
    String details = "";
    try {
      details = inquiry.explain(loss, neighbours);
    } finally {
      fresh.explained(details);
    }
  }

  @Override
  public void healed(int attempts) {
    ledger.addTrouble(lostTable, Figure.HEALED, "");
    conclude("healed", false, ReportText.healed(lostTable, attempts));
  }

  @Override
  public void surfaced(Refusal refusal) {
    ledger.addTrouble(lostTable, Figure.SURFACED, label(refusal));
    conclude(refusal.name(), true, ReportText.surfaced(lostTable, refusal));
  }

  private void conclude(String outcome, boolean warning, String headline) {
    inquiry.deadlockOver();
    Incident concluded = incident;
    incident = null;
    if (concluded != null) {
      concluded.ended(outcome, warning, headline, ledger);
    }
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    // With NOWAIT the application has asked for the error, and nothing has waited.
    if (call != null && call.shapes().stream().anyMatch(Shape::neverWaits)) {
      return;
    }
    Loss loss = loss(call, exception);
    ledger.addTrouble(loss.table(), Figure.LOCK_TIMEOUTS, "");
    Incident timeout = scene.incidents.count(loss, "lock wait timeout", settings.logValues());
    if (timeout != null && timeout.claim()) {
      timeout.explained(new ReportText(settings.logValues()).timeout(loss));
      timeout.ended("timed out", true, ReportText.timedOut(loss.table()), ledger);
    }
  }

  @Override
  public void waited(TableName table, long nanos, boolean admitted) {
    ledger.total().time(Figure.GATE_WAITS, nanos);
    Figures figures = ledger.troubledTable(table.simpleName());
    if (figures != null) {
      figures.time(Figure.GATE_WAITS, nanos);
    }
    if (!admitted) {
      ledger.add(table.simpleName(), Figure.GATE_MISSES, "", 1);
    }
  }

  @Override
  public void gateChanged(String table, boolean closed) {
    ledger.troubledTable(table);
    ledger.add(table, Figure.GATES_CLOSED, "", closed ? 1 : -1);
  }

  private Loss loss(@Nullable Call call, SQLException exception) {
    return new Loss(call, exception, trail, callBegan, call == null ? null : tactic, tacticReason);
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
