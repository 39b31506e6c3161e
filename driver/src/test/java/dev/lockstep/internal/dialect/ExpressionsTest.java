package dev.lockstep.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "NULL",
        "-1.5e-3",
        "b'101'",
        "'it''s uuid()'",
        "current_timestamp(6)",
        "TIMESTAMP '2020-01-01 00:00:00'"
      })
  void constantsAndTheClockDrawNothing(String expression) {
    assertThat(Expressions.drawsValue(expression)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uuid()",
        "NEXT VALUE FOR \"S\"",
        "S.NEXTVAL",
        "'a\\'' + rand() + '\\''",
        "app.now()",
        "@counter"
      })
  void anythingElseMay(String expression) {
    assertThat(Expressions.drawsValue(expression)).isTrue();
  }

  @Test
  void anExpressionReadsTheColumnsThatItNames() {
    assertThat(Expressions.mayRead("lower(`Mail`)", "mail")).isTrue();
    assertThat(Expressions.mayRead("lower(mail_2)", "mail")).isFalse();
    assertThat(Expressions.mayRead("t.*", "mail")).isTrue();
    assertThat(Expressions.mayRead(null, "mail")).isTrue();
    assertThat(Expressions.mayRead("U&\"\\7f16\\53f7\"", "编号")).isTrue();
  }
}
