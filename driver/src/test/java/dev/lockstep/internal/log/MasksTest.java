package dev.lockstep.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasksTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'secret'",
        "\"secret\"",
        "'it''s secret'",
        "'it\\'s secret'",
        "'a\\', 'secret', 'b\\'",
        "'secret, cut off",
        "_utf8mb4'secret'",
        "x'4242'",
        "0x4242",
        "4242",
        "-42.42e+42",
        ".4242",
        "1 /* secret */",
        "1 /* secret, cut off",
        "1 # it's\n, 'secret'",
        "1 -- secret",
        "'`', 'secret', '`'",
        "'\nsecret\n'",
        "/*!50000 'secret' */"
      })
  void noValueSurvives(String value) {
    assertThat(Masks.mySql("UPDATE t1 SET `c 2` = " + value))
        .startsWith("UPDATE t1 SET `c 2` =")
        .doesNotContain("secret", "42");
  }

  @Test
  void aLongTextKeepsItsEndsOnOneLine() {
    assertThat(Masks.shorten("UPDATE t SET\n" + "a = ?, ".repeat(100) + "WHERE id = ?"))
        .startsWith("UPDATE t SET a")
        .endsWith("WHERE id = ?")
        .hasSizeLessThan(310);
  }
}
