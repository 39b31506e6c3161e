package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ServerDeadlockLog;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Follows one connection's transactions. Its session calls it from one thread at a time. */
final class Reporter implements Listener {
  private static final Log log = Log.of("report");

  private final Settings settings;
  private final Metrics metrics;
  private final String server;
  private final DatabaseHistory scene;
  private final ServerDeadlockLog testimony;
  private final Inquiry inquiry;

  private boolean sessionAsked;
  private long session = ServerDeadlockLog.NO_SESSION;

  private boolean open;
  private long began;
  private long callBegan;
  private @Nullable LockSequence trail;

  /** What Order did with the running call. */
  private @Nullable Tactic tactic;

  private String tacticReason = "";

  /** Of the deadlock whose outcome is awaited. */
  private @Nullable String lostTable;

  private @Nullable Incident incident;

  Reporter(QueryRunner sql, Dialect dialect, Settings settings, Metrics metrics) {
    this.settings = settings;
    this.metrics = metrics;
    server = dialect.server();
    scene = DatabaseHistory.of(server);
    testimony = new ServerDeadlockLog(sql, dialect);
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
        follow(
            StatementSummary.of(shape), call.isSingleStatement() ? 1 : Math.max(call.count(), 2));
      }
    }
  }

  private void follow(StatementSummary statement, int executions) {
    LockSequence current = trail;
    if (current == null) {
      if (!sessionAsked) {
        sessionAsked = true;
        session = testimony.sessionId();
      }
      current = new LockSequence(session, statement, callBegan);
      trail = current;
      scene.trails.began(current);
    }
    if (current.add(statement, executions, callBegan)) {
      scene.lockOrders.note(current, statement, settings);
    }
  }

  @Override
  public void ended() {
    LockSequence finished = trail;
    trail = null;
    open = false;
    if (finished != null) {
      long now = System.nanoTime();
      scene.trails.ended(finished, now);
      metrics.total().time(Metric.TRANSACTIONS, now - began);
      for (LockSequence.Item step = finished.first(); step != null; step = step.next) {
        List<String> tables = step.statement.tables;
        for (int i = 0; i < tables.size(); i++) {
          MetricSet figures =
              finished.lockedBefore(tables.get(i), step.statement)
                  ? null
                  : metrics.table(tables.get(i));
          if (figures != null) {
            figures.time(Metric.TRANSACTIONS, now - began);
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
    metrics.add(name, Metric.BATCHES, label(chosen), 1);
    if (chosen == Tactic.PASS) {
      metrics.add(name, Metric.PASSED, reason, 1);
    }
    if (collapsed > 0) {
      metrics.add(name, Metric.COLLAPSED, "", collapsed);
    }
  }

  @Override
  public void recipeSkipped(TableName table, String recipe, String reason) {
    metrics.addTrouble(table.simpleName(), Metric.RECIPES_SKIPPED, recipe);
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
    metrics.addTrouble(lostTable, Metric.DEADLOCKS, "");
    incident = scene.incidents.count(loss, "deadlock", settings.logValues());
    if (incident != null && incident.claim()) {
      explain(incident, loss);
    }
    inquiry.deadlockOver();
  }

  private void explain(Incident fresh, Loss loss) {
    // The winner is already running on, so its trail is picked up before any query is sent.
    List<LockSequence> neighbours = scene.trails.during(loss.callBegan, loss.noticed, trail);
    String details = "";
    try {
      details = inquiry.explain(loss, neighbours);
    } finally {
      fresh.explained(details);
    }
  }

  @Override
  public void healed(int attempts) {
    metrics.addTrouble(lostTable, Metric.HEALED, "");
    conclude("healed", false, ReportText.healed(lostTable, attempts));
  }

  @Override
  public void surfaced(Refusal refusal) {
    metrics.addTrouble(lostTable, Metric.SURFACED, label(refusal));
    conclude(refusal.name(), true, ReportText.surfaced(lostTable, refusal));
  }

  private void conclude(String outcome, boolean warning, String headline) {
    inquiry.deadlockOver();
    Incident concluded = incident;
    incident = null;
    if (concluded != null) {
      concluded.ended(outcome, warning, headline, metrics);
    }
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    // With NOWAIT the application has asked for the error, and nothing has waited.
    if (call != null && call.shapes().stream().anyMatch(Shape::neverWaits)) {
      return;
    }
    Loss loss = loss(call, exception);
    metrics.addTrouble(loss.table(), Metric.LOCK_TIMEOUTS, "");
    Incident timeout = scene.incidents.count(loss, "lock wait timeout", settings.logValues());
    if (timeout != null && timeout.claim()) {
      timeout.explained(new ReportText(settings.logValues()).timeout(loss));
      timeout.ended("timed out", true, ReportText.timedOut(loss.table()), metrics);
    }
  }

  @Override
  public void waited(TableName table, long nanos, boolean admitted) {
    metrics.total().time(Metric.GATE_WAITS, nanos);
    MetricSet figures = metrics.troubledTable(table.simpleName());
    if (figures != null) {
      figures.time(Metric.GATE_WAITS, nanos);
    }
    if (!admitted) {
      metrics.add(table.simpleName(), Metric.GATE_MISSES, "", 1);
    }
  }

  @Override
  public void gateChanged(String table, boolean closed) {
    metrics.troubledTable(table);
    metrics.add(table, Metric.GATES_CLOSED, "", closed ? 1 : -1);
  }

  private Loss loss(@Nullable Call call, SQLException exception) {
    return new Loss(call, exception, trail, callBegan, call == null ? null : tactic, tacticReason);
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
