package dev.lockstep.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecorderTest {
  private Client client;

  @BeforeEach
  void connect() throws Exception {
    client = new Client();
  }

  private boolean canDeadlock(String... statements) {
    CodePath path = client.run(statements).recorder.trace().path;
    client.commit();
    return path.canDeadlock();
  }

  @Test
  void onlySeveralLocksThatAreNotAllInsertsCanDeadlock() {
    assertThat(canDeadlock("SELECT n FROM a", "SELECT n FROM b")).isFalse();
    assertThat(canDeadlock("SELECT n FROM c", "DELETE FROM a WHERE id = 1")).isFalse();
    assertThat(canDeadlock("INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (2)")).isFalse();
    assertThat(canDeadlock("DELETE FROM d WHERE id = 1", "DELETE FROM d WHERE id = 2")).isTrue();
    assertThat(canDeadlock("DELETE FROM e WHERE id IN (1, 2)")).isTrue();
  }

  @Test
  void aHugeTransactionKeepsABoundedTrace() {
    for (int i = 0; i < 5_000; i++) {
      client.query("SELECT id FROM a WHERE c = " + i, "id", 1, 2, 3);
    }
    assertThat(client.recorder.trace().truncated).isTrue();
    assertThat(client.recorder.trace().statements).hasSizeLessThan(500);
  }

  @Test
  void aFloodOfNewStatementsPushesOutOldPaths() {
    CodePath first = client.run("DELETE FROM a WHERE id = 1").recorder.trace().path;
    client.commit();
    for (int i = 0; i < 10 * DatabaseHistory.MAX_PATHS; i++) {
      client.run("DELETE FROM a WHERE c" + i + " = 1").commit();
    }
    assertThat(client.run("DELETE FROM a WHERE id = 1").recorder.trace().path).isNotSameAs(first);
    assertThat(client.recorder.history.sequencesOf(1)).hasSizeLessThan(10);
  }

  @Test
  void listsOfAnyLengthStartOnePath() {
    Set<CodePath> paths = new HashSet<>();
    for (String list :
        List.of("IN (1)", "IN (1, 2)", "IN ( 1 ,2,3 )", "IN (" + "1,".repeat(5_000) + "1)")) {
      paths.add(client.run("SELECT n FROM a WHERE id " + list).recorder.trace().path);
      client.commit();
    }
    assertThat(paths)
        .hasSize(1)
        .doesNotContain(client.run("SELECT n FROM b WHERE id IN (1)").recorder.trace().path);
  }
}
