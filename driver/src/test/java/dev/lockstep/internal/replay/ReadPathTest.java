package dev.lockstep.internal.replay;

import static dev.lockstep.internal.replay.Getter.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReadPathTest {
  private static final Getter<Object, Object, String> FIRST = (rows, a, b) -> "first " + a;
  private static final Getter<Object, Object, String> SECOND = (rows, a, b) -> "second " + a + b;

  private static List<Object> calls(ReadPath path) throws SQLException {
    List<Object> calls = new ArrayList<>();
    path.forEach(call -> calls.add(call.call(null)));
    return calls;
  }

  @Test
  void anySequenceOfCallsComesBackInOrder() throws SQLException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int columns = 1 + random.nextInt(seed % 2 == 0 ? 2 : 100);
      ReadPath path = new ReadPath();
      List<Object> expected = new ArrayList<>();
      for (int step = random.nextInt(500); step > 0; step--) {
        if (random.nextBoolean()) {
          path.endRow();
        } else {
          Getter<Object, Object, String> getter = random.nextBoolean() ? FIRST : SECOND;
          int column = random.nextInt(columns);
          boolean flag = random.nextBoolean();
          path.add(getter, column, flag);
          expected.add(getter.get(null, column, flag));
        }
      }
      assertThat(calls(path)).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void rowsThatAreReadAlikeCostNothingMore() throws SQLException {
    ReadPath path = new ReadPath();
    assertThat(path.add(FIRST, 1000, NONE) + path.add(FIRST, "name", NONE) + path.endRow())
        .isPositive();
    for (int row = 1; row < 10_000; row++) {
      assertThat(path.add(FIRST, 1000, NONE) + path.add(FIRST, "name", NONE) + path.endRow())
          .isZero();
    }
    assertThat(calls(path)).hasSize(20_000);
  }

  @Test
  void aLabelIsCountedByItsLength() {
    assertThat(new ReadPath().add(FIRST, "x".repeat(1000), NONE)).isGreaterThan(2000);
  }
}
