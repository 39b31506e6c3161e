package dev.lockstep.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.sql.Shape.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hostile sizes, each in a JVM of its own with little more heap than the text itself needs. */
class LimitsTest {
  @ParameterizedTest
  @CsvSource({"huge, 128m", "largest, 96m", "nested, 48m", "texts, 64m", "shapes, 64m"})
  void survivesInASmallHeap(String load, String heap, @TempDir Path directory) throws Exception {
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName(),
                load)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("it ends").isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  static final class Load {
    private Load() {}

    public static void main(String[] args) {
      int threads = Thread.activeCount();
      switch (args[0]) {
        case "huge" ->
            assertThat(shape("select 1; ".repeat(5 << 20)).kind()).isEqualTo(Kind.UNKNOWN);
        case "largest" -> largest();
        case "nested" -> nested();
        case "texts" ->
            IntStream.range(0, 1_000_000)
                .forEach(i -> understood("update t set a = 1 where id = " + i));
        case "shapes" ->
            IntStream.range(0, 30_000)
                .forEach(
                    i ->
                        understood(
                            "update t" + i + " set a = ?, b = ? where id = ? and c in (?, ?)"));
        default -> throw new IllegalArgumentException(args[0]);
      }
      assertThat(Thread.activeCount()).isEqualTo(threads);
    }

    private static void largest() {
      int items = Limits.TEXT_TOKENS / 2 - 10;
      understood("insert into t values (1" + ",1".repeat(items) + ")");
      understood("delete from t where id in (1" + ",1".repeat(items) + ")");
      understood("select a" + ",a".repeat(items) + " from t");
      understood(("insert into t values (1" + ",1".repeat(28) + ");").repeat(10_000));
      assertThat(shape("select 1;".repeat(1_000_000)).kind()).isEqualTo(Kind.UNKNOWN);
      assertThat(shape("select a" + ",a".repeat(items + 20)).kind()).isEqualTo(Kind.UNKNOWN);
    }

    private static void nested() {
      assertThat(shape("select " + "(".repeat(10_000) + "1" + ")".repeat(10_000)).kind())
          .isEqualTo(Kind.UNKNOWN);
      for (String nesting :
          List.of(
              "(|)",
              "f(|)",
              "cast(| as int)",
              "case when | then 1 end",
              "case when a then | end",
              "case | when 1 then 1 end",
              "not |",
              "- |",
              "(select |)",
              "(select * from | x)",
              "(| join t)",
              "a in (|)",
              "a[|]",
              "array[|]",
              "interval | day",
              "trim(|)",
              "convert(|, char)",
              "(| union select 1)",
              "(with x as | select 1)",
              "with x as (select 1) |",
              "a between | and b",
              "json_object(1, |)",
              "sum(a) over (order by |)",
              "t join | on a",
              "_utf8 |",
              "(a, |)",
              "values (|)",
              "a = |")) {
        String[] halves = nesting.split("\\|", -1);
        for (int depth : new int[] {15, 30, 190, 10_000}) {
          for (String core : List.of("a", "select 1", "a a a")) {
            String nest = halves[0].repeat(depth) + core + halves[1].repeat(depth);
            assertThat(shape("select " + nest).written()).isEmpty();
            assertThat(shape("select * from " + nest).written()).isEmpty();
          }
        }
      }
    }

    private static void understood(String sql) {
      assertThat(shape(sql).understood()).isTrue();
    }

    private static Shape shape(String sql) {
      return Script.of(sql, Examples.MYSQL).statements().get(0).shape();
    }
  }
}
