package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ServerDeadlockLog;
import dev.lockstep.internal.dialect.Trait;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks into one connection's deadlocks: hears the server, and finds a cause and a remedy. */
final class Inquiry {
  /** InnoDB dates a deadlock to the second, so one this recent may be taken for the next. */
  private static final long CONFUSABLE = TimeUnit.SECONDS.toNanos(2);

  private final ServerDeadlockLog testimony;
  private final Dialect dialect;
  private final Settings settings;

  private boolean lostBefore;
  private long lastLoss;
  private String lastQuery = "";

  Inquiry(ServerDeadlockLog testimony, Dialect dialect, Settings settings) {
    this.testimony = testimony;
    this.dialect = dialect;
    this.settings = settings;
  }

  /** Notes that up to now this connection may have lost deadlocks, those of replays included. */
  void deadlockOver() {
    lostBefore = true;
    lastLoss = System.nanoTime();
  }

  /** Returns all of the report but its headline. Only on InnoDB does it send queries. */
  String explain(Loss loss, List<LockSequence> neighbours) {
    boolean innoDb = dialect.has(Trait.GAP_LOCKS);
    Account account = innoDb ? innoDbAccount(loss) : postgresAccount(loss);
    Evidence evidence = new Evidence(loss, neighbours, account, innoDb && readsLock());
    Cause cause = account == null ? TrailDiagnosis.of(evidence, innoDb) : account.cause(evidence);
    String noAccount = "";
    if (innoDb) {
      noAccount =
          testimony.unprivileged()
              ? "the user lacks the PROCESS privilege"
              : "InnoDB's status does not show this deadlock";
    }
    return new ReportText(settings.logValues())
        .deadlock(evidence, account, noAccount, cause, remedy(evidence, account, cause));
  }

  private static @Nullable Account postgresAccount(Loss loss) {
    String detail = ServerDeadlockLog.postgresDetail(loss.exception);
    return detail == null ? null : PostgresAccount.parse(detail);
  }

  private @Nullable Account innoDbAccount(Loss loss) {
    String status;
    try {
      status = testimony.innoDbStatus();
    } catch (SQLException refused) {
      return null;
    }
    InnoDbAccount account = status == null ? null : InnoDbAccount.parse(status);
    if (account == null || !isOf(loss, account)) {
      return null;
    }
    lastQuery = account.victim().query;
    return account;
  }

  /** The status keeps an old deadlock when the new one was over metadata or named locks. */
  private boolean isOf(Loss loss, InnoDbAccount account) {
    InnoDbParty victim = account.victim();
    return victim.session == testimony.sessionId()
        && !victim.query.equals(lastQuery)
        && account.age <= TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - loss.callBegan) + 1
        && (!lostBefore
            || loss.callBegan - lastLoss > CONFUSABLE
            || loss.wanted().stream().anyMatch(victim::says));
  }

  private boolean readsLock() {
    try {
      return !dialect.readsFreely(true);
    } catch (SQLException unknown) {
      return true;
    }
  }

  /**
   * A recipe where one is sure to fit, since it leaves the table's other rows free; else a gate.
   */
  private Remedy remedy(Evidence evidence, @Nullable Account account, Cause cause) {
    Remedies remedies = new Remedies(settings);
    Remedy recipe = null;
    if (account instanceof InnoDbAccount) {
      InnoDbDiagnosis diagnosis = new InnoDbDiagnosis((InnoDbAccount) account, evidence);
      InnoDbLock parent = cause == Cause.FOREIGN_KEY ? diagnosis.commonParent() : null;
      if (cause == Cause.SECONDARY_INDEX && diagnosis.resolvingKeysCures()) {
        recipe = remedies.resolveKeys(account.tables().get(0));
      } else if (parent != null) {
        recipe = parentFirst(evidence, parent, remedies);
      }
    }
    if (recipe != null) {
      return recipe;
    } else if (evidence.readsLock) {
      return Remedy.none("at SERIALIZABLE plain reads take locks, and they wait at no gate");
    } else if (account == null ? evidence.loss.namesNoLock() : !account.onlyRows()) {
      return Remedy.none("one side waited for something other than a row");
    }
    List<@Nullable String> gateways = new ArrayList<>();
    evidence.sides().forEach(side -> gateways.add(side.gateway()));
    List<String> contested = new ArrayList<>(evidence.loss.wanted());
    if (account != null) {
      contested.addAll(account.tables());
    }
    if (!evidence.complete) {
      // The other side may start with any of them.
      contested.addAll(evidence.loss.victim.tables);
    }
    return remedies.gate(gateways, contested, evidence.complete);
  }

  /**
   * Fits if, before the parent, each side has only inserted into one table, and that is its child.
   */
  private @Nullable Remedy parentFirst(Evidence evidence, InnoDbLock parent, Remedies remedies) {
    List<StatementSummary> earlier =
        evidence.sides().stream()
            .flatMap(
                side ->
                    side.statements().takeWhile(each -> !each.tables.contains(parent.tableName())))
            .collect(Collectors.toList());
    if (!earlier.stream().allMatch(statement -> statement.inserts() && statement.read.isEmpty())
        || earlier.stream().map(statement -> statement.tables).distinct().count() != 1) {
      return null;
    }
    StatementSummary child = earlier.get(0);
    try {
      List<String> columns = testimony.foreignKey(parent.schema, child.spelling, parent.table);
      return columns.isEmpty() ? null : remedies.parent(child.tables.get(0), parent.table, columns);
    } catch (SQLException unreadable) {
      return null;
    }
  }
}
