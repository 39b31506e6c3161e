package dev.lockstep.internal.locking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
  private static final Column NUMBER = Steps.column("a", Steps.integer());
  private static final Column COLLATED =
      Steps.column(
          "b", ColumnType.sized(Family.COLLATED_TEXT, 9, false, "LOWER(" + ColumnType.VALUE + ")"));

  @Test
  void equalKeysKeepTheirPlaces() throws SQLException {
    KeyOrder order = Steps.order(7, 3, 7, -1, 3);

    assertThat(order.exact).isTrue();
    assertThat(order.rows).containsExactly(3, 1, 4, 0, 2);
    assertThat(order.tie(0, 2)).isTrue();
    assertThat(order.tie(0, 1)).isFalse();
  }

  @Test
  void theServerRanksEachDistinctValueOfAColumnOnce() throws SQLException {
    List<Integer> asked = new ArrayList<>();
    List<Key> keys = List.of(key(2, "b"), key(1, "B"), key(1, "a"), key(1, "b"));

    KeyOrder order =
        Steps.forSorting(
            keys,
            List.of(NUMBER, COLLATED),
            values -> {
              asked.add(values.size());
              return new int[] {2, 2, 1};
            });

    assertThat(asked).containsExactly(3);
    assertThat(order.exact).isTrue();
    assertThat(order.rows).containsExactly(1, 3, 2, 0);
    assertThat(order.tie(1, 3)).isTrue();
  }

  @Test
  void withNoRanksTheOrderDoesOnlyForLocking() throws SQLException {
    KeyOrder order =
        Steps.forSorting(List.of(key("z"), key("É"), key("a")), List.of(COLLATED), values -> null);

    assertThat(order.exact).isFalse();
    assertThat(order.rows).containsExactly(2, 0, 1);
  }

  @Test
  void theServerIsNotAskedToRankMoreThanItsBound() throws SQLException {
    List<Key> keys = IntStream.rangeClosed(0, 20_000).mapToObj(i -> key("k" + i)).toList();
    KeyOrder.Ranker ranker = values -> IntStream.range(0, values.size()).toArray();

    assertThat(Steps.forSorting(keys, List.of(COLLATED), ranker).exact).isFalse();
    assertThat(Steps.forSorting(keys.subList(0, 20_000), List.of(COLLATED), ranker).exact).isTrue();
  }

  @Test
  void textThatNeedsNoSortingOrIsOnlyLockedIsNotRanked() throws SQLException {
    KeyOrder.Ranker never =
        values -> {
          throw new AssertionError("The server was asked");
        };

    KeyOrder given =
        Steps.forSorting(List.of(key("B"), key("a"), key("b")), List.of(COLLATED), never);
    KeyOrder locked =
        KeyOrder.forLocking(List.of(key("a"), key("c"), key("B")), List.of(COLLATED), never);

    assertThat(given.exact && given.isAscending()).isTrue();
    assertThat(locked.rows).containsExactly(2, 0, 1);
  }

  @Test
  void onlyKeysThatAreEqualInEveryColumnMoveTogether() throws SQLException {
    List<Key> keys = List.of(key("a", 1), key("B", 1), key("A", 9), key("a", 9));

    KeyOrder order =
        Steps.forSorting(keys, List.of(COLLATED, NUMBER), values -> new int[] {1, 2, 1});

    assertThat(order.rows).containsExactly(2, 3, 1, 0);
  }

  @Test
  void aNumberDoesNotNameOneRowOfATextKey() {
    assertThat(KeyOrder.namesOneRow(Steps.key("?", 0), List.of(COLLATED))).isFalse();
    assertThat(KeyOrder.namesOneRow(Steps.key("?::int", "0"), List.of(COLLATED))).isFalse();
    assertThat(KeyOrder.namesOneRow(Steps.key("?", "0"), List.of(COLLATED))).isTrue();
    assertThat(KeyOrder.namesOneRow(Steps.key("?", "0"), List.of(NUMBER))).isTrue();
  }

  private static Key key(Object... values) {
    return Key.found(List.of(values));
  }
}
