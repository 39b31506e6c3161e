package dev.lockstep.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogTextTest {
  @Test
  void aLongTextKeepsItsEndsOnOneLine() {
    assertThat(LogText.shorten("UPDATE t SET\n" + "a = ?, ".repeat(100) + "WHERE id = ?"))
        .startsWith("UPDATE t SET a")
        .endsWith("WHERE id = ?")
        .hasSizeLessThan(310);
  }
}
