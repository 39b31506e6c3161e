package dev.lockstep.internal.contention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.sql.Script;
import org.junit.jupiter.api.Test;

class HistoryTest {
  @Test
  void manySpellingsOfOneWriteLeaveRoomForOtherTables() {
    LockSequence sequence = new LockSequence(1, statement("UPDATE a SET c = 1"), 0);
    for (int i = 0; i < 100; i++) {
      sequence.add(statement("UPDATE a SET c" + i + " = 1"), 1, 0);
    }
    for (int i = 0; i < 100; i++) {
      sequence.add(statement("DELETE FROM b" + i), 1, 0);
    }

    Participant side = new Participant(sequence, 0);
    assertThat(side.steps).hasSize(LockSequence.MAX_STEPS);
    assertThat(side.tables).startsWith("a", "b0", "b1");
    assertThat(side.overflowed).isTrue();
  }

  @Test
  void aWinnerThatHasCommittedIsStillFoundButNotItsLaterWork() {
    DatabaseHistory history = new DatabaseHistory();
    LockSequence earlier = finished(history, 0, 5);
    LockSequence winner = finished(history, 6, 15);
    finished(history, 21, 25);

    assertThat(history.during(10, 20, null)).containsExactly(winner);
    assertThat(history.during(4, 20, null)).containsExactly(earlier, winner);
    assertThat(history.during(10, 20, winner)).isEmpty();
  }

  private static LockSequence finished(DatabaseHistory history, long from, long to) {
    LockSequence sequence = new LockSequence(1, statement("DELETE FROM a"), from);
    history.began(sequence);
    history.ended(sequence, to);
    return sequence;
  }

  private static StatementSummary statement(String sql) {
    return new StatementSummary(
        Script.of(sql, MySqlSyntax.of(true, false)).statements().get(0).shape(), "");
  }
}
