package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockstepUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql://db/shop                                | mysql://db/shop             | {}
          mysql://db/shop?                               | mysql://db/shop?            | {}
          mysql://lockstep.example/s?p=%zz+&&x=a;b       | mysql://lockstep.example/s?p=%zz+&&x=a;b | {}
          mysql://db/shop?lockstep.retry=false           | mysql://db/shop             | {lockstep.retry=false}
          mariadb://db/s?a=1&LOCKSTEP.gate=g&b=2         | mariadb://db/s?a=1&b=2      | {LOCKSTEP.gate=g}
          postgresql:s?lockstep.table.%E8%AE%A2.parent=p(a%2Cb)&a | postgresql:s?a     | {lockstep.table.订.parent=p(a,b)}
          dm://db:5236?lockstep.retry&schema=S           | dm://db:5236?schema=S       | {lockstep.retry=}
          h2:./lockstep.db;lockstep.config=C:\\a%b;A=1;  | h2:./lockstep.db;A=1;       | {lockstep.config=C:\\a%b}
          h2:mem:;INIT=a\\;b?\\\\;lockstep.gate=g        | h2:mem:;INIT=a\\;b?\\\\     | {lockstep.gate=g}
          sqlserver://db;a=1;lockstep.enabled=false      | sqlserver://db;a=1          | {lockstep.enabled=false}
          sqlite:file?lockstep.enabled=false&a=1         | sqlite:file?a=1             | {lockstep.enabled=false}
          """)
  void takesOutOnlyLockstepsSettings(String given, String vendor, String settings)
      throws SQLException {
    LockstepUrl url = new LockstepUrl("jdbc:lockstep:" + given);
    assertThat(url.vendorUrl).isEqualTo("jdbc:" + vendor);
    assertThat(new TreeMap<>(url.settings)).hasToString(settings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                           | without its jdbc:
          //app:hunter2@db/shop                        | without its jdbc:
          jdbc:mysql://db/s?password=hunter2           | without its jdbc:
          lockstep:mysql://db/s?password=hunter2       | without its jdbc:
          h2:mem:hunter2?lockstep.retry=false          | ;a=1;lockstep.retry=false
          mysql://db/s?password=hunter2?lockstep.gate=g | ?a=1&lockstep.retry=false
          mysql://db/hunter2&lockstep.gate=g           | ?a=1&lockstep.retry=false
          mysql://db/s?lockstep.gate=%hunter2          | bad % escape
          """)
  void explainsAMistakeWithoutQuotingTheUrl(String given, String advice) {
    assertThatThrownBy(() -> new LockstepUrl("jdbc:lockstep:" + given))
        .hasMessageContaining(advice)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
