package dev.lockstep.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.FusedWrites;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.locking.Steps;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Batch;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Setter;
import dev.lockstep.internal.statement.StatementSpec;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which tactic each kind of batch gets, on a database that exists only as a dialect and facts. */
class PlannerTest {
  private static final String ADD = "UPDATE item SET n = n + ? WHERE id = ?";
  private static final String SET_CODE = "UPDATE item SET code = ? WHERE id = ?";
  private static final AtomicInteger SERVERS = new AtomicInteger();

  private final Set<Trait> traits = EnumSet.of(Trait.FUSES, Trait.GAP_LOCKS);
  private final Set<Mark> marks = EnumSet.noneOf(Mark.class);
  private final String server = "server " + SERVERS.incrementAndGet();
  private Map<String, String> settings = Map.of();
  private ColumnType keyType = Steps.integer();
  private Undo undo = Undo.PLAIN;
  private boolean autoCommit;
  private boolean firstRun = true;
  private boolean newTrigger;
  private int checks;
  private ArrayWrites arrays;

  /** The keys of the batches that a flush will send after this one. */
  private List<List<Object>> later = List.of();

  private boolean lockedByEarlierBatch;

  @Test
  void aShuffledBatchIsFusedWithoutTheCheckBeforeASort() throws Exception {
    marks.add(Mark.TRIGGERS);
    assertThat(tactic(ADD, 9, 2, 5)).isEqualTo("FUSE");
    assertThat(tactic(SET_CODE, 9, 2, 5)).isEqualTo("FUSE");
    assertThat(checks).isZero();
  }

  @Test
  void oneInKeyOrderIsFusedOnlyWhereThatIsFaster() throws Exception {
    assertThat(tactic(ADD, 2, 5, 9)).isEqualTo("SORT");
    assertThat(tactic(ADD, 2, 5, 7, 9)).isEqualTo("FUSE");
    assertThat(checks).isZero();
  }

  @Test
  void oneThatNeedsSeveralStatementsIsFirstSortedOrLocked() throws Exception {
    Object[] many = IntStream.range(0, 200).mapToObj(i -> 200 - i).toArray();
    assertThat(tactic(SET_CODE, many)).isEqualTo("LOCK_AHEAD 200, fused");
    assertThat(tactic(SET_CODE, 9, 2, 9, 5)).isEqualTo("LOCK_AHEAD 4, fused");
    assertThat(checks).isZero();
    assertThat(tactic(ADD, many)).isEqualTo("SORT, fused");
    assertThat(checks).isOne();
  }

  @Test
  void keysThatTheIndexVisitsInAnotherOrderAreLockedFirst() throws Exception {
    keyType = ColumnType.sized(ColumnType.Family.COLLATED_TEXT, 9, false, null).inPlainOrder();
    assertThat(tactic(ADD, "c-1", "a9", "a10")).isEqualTo("FUSE");
    assertThat(tactic(ADD, "b", "Y", "a", "Z", "c")).isEqualTo("FUSE 2");
  }

  @Test
  void anUnknownCollationLeavesOnlyTheLastKeyToTheStatement() throws Exception {
    keyType = ColumnType.sized(ColumnType.Family.COLLATED_TEXT, 9, false, null);
    assertThat(tactic(ADD, "c", "a", "b")).isEqualTo("FUSE 2");
  }

  @ParameterizedTest
  @EnumSource(names = {"HIDDEN", "INCOMPLETE"})
  void whatMightNotBeUndoneIsNotFused(Undo reach) throws Exception {
    undo = reach;
    marks.add(Mark.TRIGGERS);
    assertThat(tactic(ADD, 9, 2, 5, 7)).isEqualTo("LOCK_AHEAD 4");
  }

  @Test
  void whatCannotBeFusedIsSortedIfItCommutesAndElseLockedAhead() throws Exception {
    Object[] nine = {9, 8, 7, 6, 5, 4, 3, 2, 1};
    assertThat(tactic(ADD + " LIMIT 1", nine)).isEqualTo("SORT");
    assertThat(tactic("UPDATE item SET n = ? + RAND() WHERE id = ?", nine))
        .isEqualTo("LOCK_AHEAD 9");
    assertThat(tactic("UPDATE item SET id = ? WHERE id = ?", nine)).isEqualTo("LOCK_AHEAD 9");
    assertThat(tactic(ADD + " AND parent = 1", nine)).isEqualTo("SORT");
    firstRun = false;
    assertThat(tactic(ADD, nine)).as("in a replay").isEqualTo("SORT");
  }

  @Test
  void aFewEntriesThatCannotBeFusedThisTimeAreLockedAheadWithNoCheck() throws Exception {
    firstRun = false;
    assertThat(tactic(ADD, 9, 2, 5)).isEqualTo("LOCK_AHEAD 3");
    assertThat(tactic(ADD, 2, 5, 9)).isEqualTo("SORT");
    assertThat(checks).isZero();
  }

  @Test
  void aTriggerThatTheCheckFindsTurnsSortingIntoLocking() throws Exception {
    settings = Map.of("lockstep.fuse", "false");
    assertThat(tactic(ADD, 9, 2)).isEqualTo("SORT");
    newTrigger = true;
    assertThat(tactic(ADD, 9, 2)).isEqualTo("LOCK_AHEAD 2");
  }

  @Test
  void theFirstBatchOfARunLocksForAllAndTheLaterOnesLockNothing() throws Exception {
    later = List.of(List.of(4, 1), List.of(7));
    assertThat(tactic(ADD, 9, 2)).isEqualTo("LOCK_AHEAD 5");
    assertThat(plan(ADD, 9).followers).hasSize(2);
    later = List.of();
    lockedByEarlierBatch = true;
    assertThat(tactic(ADD, 4, 1)).isEqualTo("LOCK_AHEAD");
    assertThat(tactic(ADD, 4, 1, 8, 3)).isEqualTo("LOCK_AHEAD, fused");
    assertThat(checks).isZero();
  }

  @Test
  void whereTheServerTakesArraysEntriesThatCommuteGoAsOneSortedWrite() throws Exception {
    traits.clear();
    Supplier<Object> start = () -> new Query("");
    arrays =
        fake(
            ArrayWrites.class,
            Map.of("typeOf", "int4", "startGuarded", start, "appendRows", "", "lookUp", "TRUE"));
    assertThat(plan(ADD, 9, 2, 5).arrays).isNotNull();
    assertThat(tactic(ADD, 2, 5, 9)).as("in key order").isEqualTo("SORT");
    assertThat(tactic(SET_CODE, 9, 2, 5)).isEqualTo("LOCK_AHEAD 3");
    assertThat(checks).isZero();
    assertThat(tactic(ADD, 9, 2, 9)).as("with a key twice").isEqualTo("SORT");
    assertThat(checks).isOne();
  }

  @Test
  void theRestPassesWithItsReason() throws Exception {
    assertThat(plan(ADD, 9).reason).isEqualTo("it has a lone entry");
    assertThat(plan("INSERT INTO item (n, id) VALUES (?, ?)", 9, 2).reason)
        .isEqualTo("it is a plain INSERT");
    assertThat(plan("UPDATE item SET n = ? WHERE code = ?", 9, 2).reason)
        .isEqualTo("its WHERE does not fix the whole primary key");
    autoCommit = true;
    assertThat(plan(ADD, 9, 2).reason).startsWith("in autocommit");
    settings = Map.of("lockstep.table.item.order", "false");
    assertThat(plan(ADD, 9, 2).reason).isEqualTo("order is switched off for the table");
  }

  /** The tactic, how many rows are locked ahead, and whether it is fused besides. */
  private String tactic(String sql, Object... ids) throws Exception {
    Plan plan = plan(sql, ids);
    return plan.tactic
        + (plan.locks == null ? "" : " " + plan.locks.rows)
        + (plan.fusion == null || plan.tactic == Tactic.FUSE ? "" : ", fused");
  }

  private Plan plan(String sql, Object... ids) throws Exception {
    QueryRunner runner =
        new QueryRunner(
            fake(Connection.class, Map.of("getAutoCommit", autoCommit, "getNetworkTimeout", 0)));
    Transaction transaction =
        new Transaction(runner, new FakeDialect(runner), Settings.load(settings, Map.of()), true);
    transaction.begin();
    Batch batch = batch(sql, List.of(ids));
    if (lockedByEarlierBatch) {
      transaction.held().lockedAhead(batch.entries());
    }
    Call call =
        new Call(
                new StatementSpec(Connection::prepareStatement, sql),
                (statement, text) -> Result.of(false),
                Set.of(),
                batch,
                batch.entries().get(0))
            .withFollowers(later.stream().map(keys -> batch(sql, keys).entries()).toList());
    return new Planner(
            transaction,
            call,
            transaction.catalog().settings(call.shapes().get(0).written().get(0)),
            new PendingBatches(),
            firstRun)
        .plan();
  }

  private static Batch batch(String sql, List<Object> ids) {
    Script script = Script.of(sql, MySqlSyntax.of(true, false));
    Setter<Object> setter = PreparedStatement::setObject;
    Batch batch = new Batch();
    for (Object id : ids) {
      batch.add(
          new Entry(
              sql, script, new Value[] {Value.of(batch.count(), setter), Value.of(id, setter)}));
    }
    return batch;
  }

  /**
   * An object whose methods give these answers, and which fails the test if any other is called.
   */
  private static <T> T fake(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              assertThat(answers).containsKey(method.getName());
              Object answer = answers.get(method.getName());
              return answer instanceof Supplier<?> supplier ? supplier.get() : answer;
            }));
  }

  private final class FakeDialect extends Dialect implements CatalogSource {
    FakeDialect(QueryRunner sql) {
      super(sql, server, traits.toArray(Trait[]::new));
    }

    @Override
    public Syntax syntax(String text) {
      return MySqlSyntax.of(true, false);
    }

    @Override
    public CatalogSource catalog() {
      return this;
    }

    @Override
    public Failure classify(SQLException exception) {
      return Failure.ORDINARY;
    }

    @Override
    public FusedWrites fusedWrites(boolean prepared) {
      Supplier<Object> start = () -> new Query("");
      return fake(
          FusedWrites.class,
          Map.of(
              "appendKey",
              true,
              "startUpdate",
              start,
              "maxBytes",
              1 << 20,
              "maxValues",
              24,
              "encodesAsBatch",
              true,
              "keeps",
              true,
              "findsBy",
              true,
              "triggersStopLaterStamps",
              false,
              "isNumeric",
              true));
    }

    @Override
    public DdlWatches ddlWatches() {
      return fake(
          DdlWatches.class, Map.of("owner", this, "start", true, "check", true, "stop", true));
    }

    @Override
    public ArrayWrites arrayWrites() {
      return arrays;
    }

    @Override
    public TableId resolve(TableName name) {
      return new TableId("user", "shop", "item", false);
    }

    @Override
    public TableFacts describe(TableId table) {
      Column id = Steps.column("id", keyType, Column.Mark.UNIQUE);
      return new TableFacts(
          List.of(
              id,
              Steps.column("n", Steps.integer()),
              Steps.column("code", Steps.integer(), Column.Mark.UNIQUE),
              Steps.column("parent", Steps.integer(), Column.Mark.FOLLOWS_PARENT)),
          List.of(id),
          marks);
    }

    @Override
    public TableFacts verify(
        TableName name, TableId id, TableFacts facts, boolean incomingKeys, Snapshot snapshot) {
      checks++;
      return newTrigger ? facts.with(Mark.TRIGGERS) : facts;
    }

    @Override
    public Undo undo(TableId table, Snapshot snapshot) {
      return undo;
    }
  }
}
