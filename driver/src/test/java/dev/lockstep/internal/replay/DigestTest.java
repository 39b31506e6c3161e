package dev.lockstep.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.statement.ByteSpool;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.rowset.serial.SerialBlob;
import org.junit.jupiter.api.Test;

class DigestTest {
  private static String of(Object... values) {
    Digest digest = new Digest(bytes -> bytes <= 100);
    for (Object value : values) {
      assertThat(digest.add(value)).as("%s", value).isTrue();
    }
    return HexFormat.of().formatHex(digest.finish());
  }

  private static List<Object[]> sequences() {
    return List.of(
        new Object[] {},
        new Object[] {null},
        new Object[] {null, null},
        new Object[] {""},
        new Object[] {"null"},
        new Object[] {"ab", "c"},
        new Object[] {"a", "bc"},
        new Object[] {"\ud800"},
        new Object[] {"\ud801"},
        new Object[] {"x".repeat(1000) + "a"},
        new Object[] {"x".repeat(1000) + "b"},
        new Object[] {"1"},
        new Object[] {1},
        new Object[] {1L},
        new Object[] {(short) 1},
        new Object[] {(byte) 1},
        new Object[] {1f},
        new Object[] {0.0},
        new Object[] {-0.0},
        new Object[] {true},
        new Object[] {false},
        new Object[] {1, 2},
        new Object[] {2, 1},
        new Object[] {new BigDecimal("1.0")},
        new Object[] {new BigDecimal("1.00")},
        new Object[] {new BigDecimal("10")},
        new Object[] {new BigDecimal("1E+1")},
        new Object[] {BigDecimal.valueOf(1, 0)},
        new Object[] {BigDecimal.valueOf(1, 256)},
        new Object[] {new BigDecimal("18446744073709551617")},
        new Object[] {257L},
        new Object[] {(1L << 32) + 1},
        new Object[] {"A"},
        new Object[] {"\u0141"},
        new Object[] {"y".repeat(255), ""},
        new Object[] {"y".repeat(256)},
        new Object[] {LocalDate.EPOCH},
        new Object[] {LocalDate.EPOCH.atStartOfDay()},
        new Object[] {LocalDate.EPOCH.atStartOfDay().plusNanos(1)},
        new Object[] {LocalDate.EPOCH.atStartOfDay().plusDays(1)},
        new Object[] {new byte[] {}},
        new Object[] {new byte[] {1}, new byte[] {2, 3}},
        new Object[] {new byte[] {1, 2}, new byte[] {3}},
        new Object[] {new Integer[] {1, 2}},
        new Object[] {new Integer[] {1}, 2},
        new Object[] {new Integer[][] {{1}, {2}}},
        new Object[] {Map.of("a", "b")},
        new Object[] {Map.of("b", "a")},
        new Object[] {new Time(0)},
        new Object[] {Timestamp.from(Instant.EPOCH)},
        new Object[] {Timestamp.from(Instant.EPOCH.plusNanos(1))},
        new Object[] {Instant.EPOCH.atOffset(ZoneOffset.UTC)},
        new Object[] {Instant.EPOCH.atOffset(ZoneOffset.ofHours(1))},
        new Object[] {new UUID(0, 1)},
        new Object[] {new UUID(0, 1).toString()});
  }

  @Test
  void onlyEqualSequencesHaveEqualDigests() {
    List<String> digests = sequences().stream().map(DigestTest::of).toList();
    assertThat(digests).doesNotHaveDuplicates();
    assertThat(sequences().stream().map(DigestTest::of)).containsExactlyElementsOf(digests);
  }

  @Test
  void noValueIsLostWhereAShortDigestBecomesAHash() {
    Set<String> digests = new HashSet<>();
    for (int length = 0; length < 700; length++) {
      for (Object last : List.of(1L, 2L, 1, 2, 1L << 40, 2L << 40, "a", "b", "\u0141", "\u0142")) {
        Digest digest = new Digest(bytes -> false);
        for (int i = 0; i < length; i++) {
          digest.addBoolean(true);
        }
        byte[] halfway = digest.soFar();
        digest.add(last);
        assertThat(digest.soFar()).isNotEqualTo(halfway).isEqualTo(digest.soFar());
        assertThat(digests.add(HexFormat.of().formatHex(digest.finish()))).isTrue();
      }
    }
  }

  @Test
  void aDigestCanBeTakenHalfway() {
    Digest digest = new Digest(bytes -> bytes <= 0);
    digest.add("a");
    assertThat(HexFormat.of().formatHex(digest.soFar())).isEqualTo(of("a"));
    digest.add("b");
    assertThat(HexFormat.of().formatHex(digest.finish())).isEqualTo(of("a", "b"));
  }

  @Test
  void aFailureIsNotTheTextOfItsMessage() {
    SQLException failure = new SQLException("no such column");
    Digest digest = new Digest(bytes -> bytes <= 0);
    digest.addFailure(failure);
    assertThat(HexFormat.of().formatHex(digest.finish())).isNotIn(of(), of(failure.toString()));
  }

  @Test
  void whatCannotBeSeenWholeIsNotComparable() throws SQLException {
    assertThat(new Digest(bytes -> bytes <= 100).add(new Object())).isFalse();
    assertThat(new Digest(bytes -> bytes <= 100).add(new Object[] {1, new Object()})).isFalse();
    assertThat(new Digest(bytes -> bytes <= 100).add(Map.of("a", new Object()))).isFalse();
    assertThat(
            new Digest(bytes -> bytes <= 100)
                .add(ByteSpool.read(new ByteArrayInputStream(new byte[9]), 9, bytes -> bytes <= 4)))
        .isFalse();
    // A LOB of an unknown class may write through to the server.
    assertThat(new Digest(bytes -> bytes <= 100).add(new SerialBlob(new byte[1]))).isFalse();
  }

  @Test
  void keptValuesComeBackOneByOne() {
    Digest digest = new Digest(bytes -> false);
    digest.keep(bytes -> true);
    List<Object> values = List.of(true, "x".repeat(300), 7, new byte[600], 7, 8);
    for (Object value : values) {
      digest.add(value);
      digest.endValue();
    }

    List<ByteBuffer> kept = digest.kept();
    assertThat(kept).hasSameSizeAs(values).startsWith(Digest.TRUE);
    assertThat(kept.get(2)).isEqualTo(kept.get(4)).isNotEqualTo(kept.get(5));
  }

  @Test
  void keepingChangesNoDigestAndGivesItsRoomBack() {
    for (int count : new int[] {1, 10, 16, 17, 64, 65, 300}) {
      Object[] values = IntStream.range(0, count).mapToObj(i -> "value " + i).toArray();
      for (int room = 0; room < 5_000; room += 13) {
        int[] left = {room};
        Digest digest = new Digest(bytes -> false);
        digest.keep(
            bytes -> {
              boolean fits = bytes <= left[0];
              left[0] -= fits ? bytes : 0;
              return fits;
            });
        for (Object value : values) {
          digest.add(value);
          digest.endValue();
        }

        assertThat(HexFormat.of().formatHex(digest.soFar())).isEqualTo(of(values));
        assertThat(HexFormat.of().formatHex(digest.finish())).isEqualTo(of(values));
        assertThat(left[0]).isEqualTo(room);
      }
    }
  }

  @Test
  void aLobIsComparedByItsContentUpToTheLimit() throws SQLException {
    try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:")) {
      Blob blob = h2.createBlob();
      blob.setBytes(1, new byte[] {1, 2});
      assertThat(of(blob)).isEqualTo(of((Object) new byte[] {1, 2}));
      assertThat(new Digest(bytes -> bytes <= 1).add(blob)).isFalse();
    }
  }
}
