package dev.lockstep.internal.contention;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which cure a deadlock is given, and which rows the first of them would lock. */
class LearningTest {
  private final String server = Client.newServer();
  private Client a;
  private Client b;

  @BeforeEach
  void connect() throws Exception {
    a = new Client(server);
    b = new Client(server);
  }

  private static String write(int id) {
    return "UPDATE item SET n = n + 1 WHERE id = " + id;
  }

  private static Client load(Client client, int... ids) {
    for (int id : ids) {
      client.query("SELECT n FROM item WHERE id = " + id, "n", 700);
    }
    return client;
  }

  /**
   * Each has written its first row and waits for the other's. The first loses, and the second
   * commits.
   */
  private Lesson cross(String first, String second) {
    a.run(first);
    b.run(second).send(first);
    Lesson lesson = a.send(second).lose();
    b.commit();
    return lesson;
  }

  @Test
  void rowsThatWereLoadedAreLockedAndTheNextCureFollowsOnlyIfThatFails() {
    load(a, 1, 2);
    load(b, 2, 1);
    Lesson lesson = cross(write(1), write(2));

    assertThat(lesson.cure).isEqualTo(Cure.LOCK_LOADED);
    assertThat(lesson.loadedTables).containsExactly("item");
    assertThat(lesson.meeting.isGated()).isFalse();
    load(a, 1, 2);
    load(b, 2, 1);
    assertThat(cross(write(1), write(2)).cure).isEqualTo(Cure.TURN);
    load(a, 7, 8);
    load(b, 8, 7);
    assertThat(cross(write(1), write(2)).cure).isEqualTo(Cure.GATE);
  }

  /** Teaches a kind that writes only some of the rows that it has loaded. */
  private Meeting optionalWrites() {
    load(a, 1, 2, 3).run(write(1)).commit();
    load(a, 1, 2, 3).run(write(3), write(2)).commit();
    load(a, 1, 2, 3);
    load(b, 4, 2, 1);
    Lesson lesson = cross(write(1), write(2));
    assertThat(lesson.cure).isEqualTo(Cure.TURN);
    return lesson.meeting;
  }

  private static Place join(Client client, Meeting meeting) {
    TransactionRecord record = client.recorder.record();
    assertThat(Queues.isDue(record, meeting, Cure.TURN, true)).isTrue();
    return Queues.join(client.recorder.history, record, List.of(meeting), Cure.TURN, "").get(0);
  }

  @Test
  void aDeadlockOverKeysThatWereForeseenBringsNoGate() {
    Meeting meeting = optionalWrites();
    load(a, 5, 6, 7);
    load(b, 7, 6, 8);

    assertThat(cross(write(6), write(7)).isNew).isFalse();
    assertThat(meeting.isGated()).isFalse();
  }

  @Test
  void kindsThatNameTheSameRowsByDifferentColumnsGetAGate() {
    String byCode = "UPDATE item SET n = 1 WHERE code = ";
    load(a, 1, 2, 3).run(write(1)).commit();
    load(a, 1, 2, 3).run(write(1));
    b.query("SELECT code FROM item", "code", "x", "y", "z").run(byCode + "'x'").commit();
    b.query("SELECT code FROM item", "code", "x", "y", "z").run(byCode + "'y'");
    b.send(byCode + "'x'");

    assertThat(a.send(write(2)).lose().cure).isEqualTo(Cure.GATE);
  }

  @Test
  void aKeyThatALockingReadReturnsComesTooLateForATurn() throws Exception {
    a = new Client(server, "order=false");
    a.query("SELECT partner FROM item WHERE id = 1 FOR UPDATE", "partner", 2);
    b.query("SELECT partner FROM item WHERE id = 2 FOR UPDATE", "partner", 1).send(write(1));

    assertThat(a.send(write(2)).lose().cure).isEqualTo(Cure.GATE);
  }

  /** Loses to another host, in a transaction whose statements all concern item 5. */
  private Lesson loseOverOneItem() {
    return load(a, 5).run(write(5)).send("UPDATE part SET n = 1 WHERE item_id = 5").lose();
  }

  @Test
  void aTurnForOneValueOutlastsLossesToAHostThatHasYetToLearnIt() {
    List<Cure> cures = new ArrayList<>();
    for (int round = 0; round < 4; round++) {
      Lesson lesson = loseOverOneItem();
      assertThat(lesson.meeting.subject()).isNotNull();
      cures.add(lesson.cure);
    }

    assertThat(cures).startsWith(Cure.TURN).endsWith(Cure.GATE);
  }

  @Test
  void differentKeysInOneGapGetAGate() {
    a.run("DELETE FROM item WHERE id = 1");
    b.run("DELETE FROM item WHERE id = 2").send("INSERT INTO item (id) VALUES (2)");

    assertThat(a.send("INSERT INTO item (id) VALUES (1)").lose().cure).isEqualTo(Cure.GATE);
  }

  @Test
  void whereReadsLockATurnAfterThemGivesWayToAGate() {
    Meeting meeting = optionalWrites();
    load(a, 5, 6, 7).run(write(6));
    load(b, 7, 6, 8).run(write(7)).send(write(6));

    a.send(write(7)).recorder.deadlocked(false);

    assertThat(meeting.isGated()).isTrue();
  }

  @Test
  void turnsThatKeepLosingToAnotherHostGiveWayToAGate() {
    Meeting meeting = optionalWrites();
    List<Boolean> gated = new ArrayList<>();
    for (int round = 0; round < 6; round++) {
      join(load(a, 5, 6, 7).run(write(5)), meeting).waited(true, false);
      a.send(write(6)).lose();
      gated.add(meeting.isGated());
    }

    assertThat(gated).startsWith(false, false, false).endsWith(true);
  }

  @Test
  void aTurnIsNotPutOffOnceThereAreTooManyKeysToGoThroughAtEachInsert() {
    Meeting meeting = optionalWrites();
    String insert = "INSERT INTO note (id) VALUES (999)";
    TransactionRecord few = load(a, 1, 2).run(insert).recorder.record();
    TransactionRecord many =
        load(b, IntStream.range(0, 40).toArray()).run(insert).recorder.record();

    assertThat(Queues.isDue(few, meeting, Cure.TURN, true)).isFalse();
    assertThat(Queues.isDue(many, meeting, Cure.TURN, true)).isTrue();
  }

  @Test
  void aWaitForATurnIsNoPartOfAKindsDuration() {
    TransactionRecord record = load(a, 1).recorder.record();
    Queues.setWaiting(record, true);
    record.lastActive = System.nanoTime() - TimeUnit.SECONDS.toNanos(60);
    Queues.setWaiting(record, false);

    timed(a.run(write(1)), 61_000);

    assertThat(record.kind.duration()).isLessThanOrEqualTo(TimeUnit.SECONDS.toNanos(1));
  }

  @Test
  void aRowThatAllWriteLastIsNoReasonToWaitFromTheStart() {
    Meeting meeting = optionalWrites();
    TransactionRecord other = a.run(write(3), write(99)).recorder.record();
    TransactionRecord late = b.run(write(5), write(99)).recorder.record();
    late.statements().get(0).began = late.began - TimeUnit.SECONDS.toNanos(60);

    assertThat(turnsTaken(meeting, "late", late, List.of(other))).isLessThan(80);
    assertThat(turnsTaken(meeting, "at once", other, List.of(other))).isEqualTo(200);
  }

  /** Runs a transaction on another thread while this one is parked, or else while it spins. */
  private void meanwhile(boolean parked, String... statements) throws Exception {
    Thread outer = Thread.currentThread();
    FutureTask<Void> inner =
        new FutureTask<>(
            () -> {
              while (parked && LockSupport.getBlocker(outer) == null) {
                Thread.onSpinWait();
              }
              b.run(statements).commit();
            },
            null);
    new Thread(inner).start();
    while (!parked && !inner.isDone()) {
      Thread.onSpinWait();
    }
    inner.get();
  }

  @Test
  void workThatWasWaitedForRulesOutLockingAheadThoughItsRowComesLate() throws Exception {
    int[] ids = IntStream.rangeClosed(1, 10).toArray();
    load(a, ids).run(write(1));
    meanwhile(true, write(10));
    Arrays.stream(ids).skip(1).forEach(id -> a.run(write(id)));
    a.commit();
    load(a, 1, 2);
    load(b, 2, 1);

    assertThat(cross(write(1), write(2)).cure).isEqualTo(Cure.TURN);
  }

  @Test
  void busyTrafficOnOtherRowsByAnotherColumnIsNotInnerWork() throws Exception {
    TransactionKind kind = load(a, 1, 2).recorder.record().kind;
    for (int round = 0; round < 5; round++) {
      load(a, 1, 2).run(write(1));
      meanwhile(false, "UPDATE item SET views = views + 1 WHERE code = 'x'");
      a.run(write(2)).commit();
    }

    assertThat(kind.innerWork.tables()).isEmpty();
  }

  @Test
  void whereOneKeyInCommonMostlyMeansNothingOnlyTwoAreWaitedFor() throws Exception {
    Meeting meeting = optionalWrites();
    List<Boolean> paid = new ArrayList<>();
    for (int round = 0; round < 60; round++) {
      paid.add(waits(meeting, 3, 4, 5));
    }

    assertThat(paid).startsWith(true).endsWith(false);
    assertThat(waits(meeting, 2, 3, 5)).isTrue();
    assertThat(waits(meeting, 7, 8, 5)).isFalse();
  }

  /** Whether one that loads these and writes 5 waits for one that loads 1 to 3 and writes 1. */
  private boolean waits(Meeting meeting, int... loaded) throws Exception {
    join(load(a, 1, 2, 3).run(write(1)), meeting);
    FutureTask<Boolean> second =
        new FutureTask<>(
            () -> {
              Place place = join(load(b, loaded).run(write(5)), meeting);
              boolean waits =
                  place.pays() && place.inProcess().isBlocked(a.recorder.record().lastActive);
              a.commit();
              b.commit();
              return waits;
            });
    new Thread(second).start();
    return second.get();
  }

  @Test
  void aDeadlockOfTransactionsThatBeganBeforeTheCureTeachesNothing() throws Exception {
    Client c = load(new Client(server), 3, 4).run(write(3));
    Client d = load(new Client(server), 4, 3).run(write(4));
    load(a, 1, 2);
    load(b, 2, 1);
    cross(write(1), write(2));
    d.send(write(3));

    Lesson lesson = c.send(write(4)).lose();

    assertThat(lesson.isNew).isFalse();
    assertThat(lesson.cure).isEqualTo(Cure.LOCK_LOADED);
  }

  @Test
  void rowsThatCannotBeForeseenGetAGateBetweenTheKindsThatMet() {
    a.run("SELECT n FROM one");
    b.run("SELECT n FROM other");
    Meeting meeting = cross(write(1), write(2)).meeting;

    assertThat(meeting.isGated()).isTrue();
    assertThat(meeting.isAcrossHosts()).isFalse();
    assertThat(List.of(meeting.one.firstStatement, meeting.other.firstStatement))
        .containsExactly("SELECT n FROM one", "SELECT n FROM other");
  }

  @Test
  void oneValueInTwoTablesGetsATurnForThatValueAndNotForItsTenant() {
    for (Client client : List.of(a, b)) {
      client.query("SELECT name FROM tenant WHERE id = 9", "name", "x");
      client.query("SELECT n FROM item WHERE tenant = 9 AND id = 5", "n", 0);
    }
    Lesson lesson =
        cross(
            "UPDATE item SET n = 1 WHERE tenant = 9 AND id = 5",
            "UPDATE part SET n = 1 WHERE tenant = 9 AND item_id = 5");

    assertThat(lesson.cure).isEqualTo(Cure.TURN);
    Subject subject = lesson.meeting.subject();
    assertThat(
            subject.in(
                a.run("SELECT name FROM tenant WHERE id = 9").recorder.record().currentCall()))
        .isNull();
    String six =
        subject.in(
            a.run("SELECT n FROM item WHERE tenant = 9 AND id = 6")
                .recorder
                .record()
                .currentCall());
    String seven =
        subject.in(
            b.run("SELECT n FROM item WHERE tenant = 9 AND id = 7")
                .recorder
                .record()
                .currentCall());
    assertThat(six).isNotNull().isNotEqualTo(seven);
  }

  @Test
  void aLoopsFirstKeyIsNotTakenForTheSubjectThatItEqualsByChance() {
    a.run("SELECT n FROM item WHERE id = 2", "SELECT n FROM item WHERE id = 5");
    b.run("SELECT n FROM item WHERE id = 2", "SELECT n FROM item WHERE id = 6");

    Lesson lesson =
        cross(
            "UPDATE stock SET n = 1 WHERE depot = 2 AND sku = 'x'",
            "UPDATE stock SET n = 1 WHERE depot = 2 AND sku = 'y'");

    assertThat(lesson.cure).isEqualTo(Cure.TURN);
    assertThat(lesson.meeting.subject().in(a.run("SELECT n FROM item WHERE id = 2").call()))
        .isNull();
    assertThat(
            lesson
                .meeting
                .subject()
                .in(a.run("UPDATE stock SET n = 1 WHERE depot = 2 AND sku = 'z'").call()))
        .isNotNull();
  }

  @Test
  void aShortTransactionDoesNotWaitForALongJobThoughTheJobWaitsForIt() {
    a.run("SELECT n FROM one");
    b.run("SELECT n FROM other");
    Meeting meeting = cross(write(1), write(2)).meeting;
    TransactionRecord brief = timed(a.run("SELECT n FROM one", write(1)), 5);
    TransactionRecord job = timed(b.run("SELECT n FROM other", write(2)), 5_000);

    assertThat(new Place(meeting, Cure.GATE, Set.of(""), brief, "", List.of(job)).pays()).isFalse();
    assertThat(new Place(meeting, Cure.GATE, Set.of(""), job, "", List.of(brief)).pays()).isTrue();
    assertThat(new Place(meeting, Cure.GATE, Set.of(""), job, "", List.of(job)).pays()).isTrue();
  }

  /** Tells the open transaction's kind that it takes so long. */
  private static TransactionRecord timed(Client client, long millis) {
    TransactionRecord record = client.recorder.record();
    record.committed = true;
    record.kind.ended(record, record.running + TimeUnit.MILLISECONDS.toNanos(millis));
    return record;
  }

  @Test
  void turnsStopWhereTransactionsShareOnlyACounter() {
    Meeting meeting = loseOverOneItem().meeting;
    TransactionRecord one = a.run(write(3), write(4), write(99)).recorder.record();
    TransactionRecord other = b.run(write(5), write(6), write(99)).recorder.record();

    assertThat(turnsTaken(meeting, "tenant", one, List.of(other))).isLessThan(40);
    assertThat(turnsTaken(meeting, "order", one, List.of(one))).isEqualTo(200);
  }

  @Test
  void turnsBetweenHostsStopIfAllAreForOneValue() {
    Meeting meeting = loseOverOneItem().meeting;
    TransactionRecord record = a.run(write(3), write(4)).recorder.record();

    assertThat(turnsTaken(meeting, "not deleted", record, List.of())).isLessThan(80);
  }

  /** How many of 200 wait. With nobody ahead in this process, each waits for another host. */
  private static int turnsTaken(
      Meeting meeting, String value, TransactionRecord owner, List<TransactionRecord> ahead) {
    int turns = 0;
    for (; turns < 200; turns++) {
      Place place = new Place(meeting, Cure.TURN, Set.of(value), owner, value, ahead);
      if (!place.pays()) {
        break;
      }
      place.waited(true, ahead.isEmpty());
      place.passed();
    }
    return turns;
  }

  @Test
  void lossesToAProgramThatTakesNoTurnsOpenTheGate() {
    Meeting meeting = a.run(write(1)).send(write(2)).lose().meeting;
    TransactionRecord record = a.run(write(1)).recorder.record();

    for (int i = 0; i < 4; i++) {
      Place place = new Place(meeting, Cure.GATE, Set.of(""), record, "", List.of());
      place.waited(true, false);
      place.lost(Risk.FAILURE, false);
    }

    assertThat(new Place(meeting, Cure.GATE, Set.of(""), record, "", List.of()).isClosed())
        .isFalse();
  }

  @Test
  void aBystanderThatWaitsForTheSameRowIsNotBlamed() throws Exception {
    a.run("SELECT n FROM one", write(1));
    b.run("SELECT n FROM other", write(2)).send(write(1));
    new Client(server).run("SELECT n FROM bystander", write(8)).send(write(2));

    assertThat(a.send(write(2)).lose().meeting.other.firstStatement)
        .isEqualTo("SELECT n FROM other");
  }

  @Test
  void theSettingsSwitchCuresOff() throws Exception {
    a = new Client(server, "order=false", "gate=off");
    load(a, 1, 2);
    load(b, 2, 1);

    assertThat(cross(write(1), write(2)).cure).isNull();
  }

  @Test
  void rowsThatAreOnlyReadAreLeftAloneEvenIfTheSameQueryLoadsThem() throws Exception {
    Client client = new Client(server, "table.item.lock-loaded=true");
    List<List<String>> foreseen = new ArrayList<>();
    for (int id = 10; id < 30; id += 10) {
      load(client, 99, id, id + 1)
          .query("SELECT id FROM item WHERE category = 4", "id", 40, 41, id);
      foreseen.add(client.foreseen());
      client.run(write(id + 1), write(id)).commit();
    }

    assertThat(foreseen.get(1)).containsExactly("item{id=20}", "item{id=21}");
  }

  @Test
  void aCompositeKeyIsPutTogetherFromParametersAndResults() throws Exception {
    Client client = new Client(server, "table.stock.lock-loaded=true");
    List<List<String>> foreseen = new ArrayList<>();
    for (int shop = 1; shop <= 2; shop++) {
      client.query(
          "SELECT amount, product FROM cart WHERE shop = " + shop,
          "amount,product",
          1,
          "x" + shop,
          1,
          "y" + shop);
      foreseen.add(client.foreseen());
      for (String sku : List.of("y", "x")) {
        client.run(
            "UPDATE stock SET n = 1, version = 4 WHERE shop_id = %d AND sku = '%s%1$d' AND version = 3"
                .formatted(shop, sku));
      }
      client.commit();
    }

    assertThat(foreseen.get(1))
        .containsExactly("stock{shop_id=2, sku=x2}", "stock{shop_id=2, sku=y2}");
  }

  @Test
  void aRowThatAQueryDidNotFindIsNotLocked() throws Exception {
    Client client = new Client(server, "table.item.lock-loaded=true");
    List<List<String>> foreseen = new ArrayList<>();
    for (int id = 10; id < 30; id += 10) {
      load(client, id, id + 1).query("SELECT n FROM item WHERE id = " + (id + 2), "n");
      foreseen.add(client.foreseen());
      client
          .run(write(id + 1), write(id), "INSERT INTO item (id) VALUES (" + (id + 2) + ")")
          .commit();
    }

    assertThat(foreseen.get(1)).containsExactly("item{id=20}", "item{id=21}");
  }

  @Test
  void aKindThatHasNotBeenTimedIsNotTakenForALongJob() {
    Meeting meeting = cross(write(1), write(2)).meeting;
    for (int i = 0; i < 20; i++) {
      a.run("DELETE FROM quick").commit();
    }
    TransactionRecord quick = a.run("DELETE FROM quick").recorder.record();
    TransactionRecord untimed = b.run("DELETE FROM unseen").recorder.record();

    assertThat(
            new Place(meeting, Cure.GATE, Set.of(""), quick, "", Collections.nCopies(7, untimed))
                .pays())
        .isTrue();
  }
}
