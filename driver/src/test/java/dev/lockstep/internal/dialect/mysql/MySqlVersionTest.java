package dev.lockstep.internal.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlVersionTest {
  @ParameterizedTest
  @CsvSource({
    "MySQL, 5.5.5-10.11.14-MariaDB-0+deb12u2, true, true, true",
    "MariaDB, 11.4.2, true, true, true",
    "MariaDB, 10.6.4-MariaDB, true, true, false",
    "MariaDB, 10.2.44-MariaDB, true, false, false",
    "MySQL, 8.0.19, false, true, false",
    "MySQL, 26.7.0, false, true, false",
    "MySQL, 5.7.44-log, false, false, false",
    "MySQL, unknown, false, false, false"
  })
  void knowsWhatAVersionCanDo(
      String product, String text, boolean mariaDb, boolean ranks, boolean showsTriggers) {
    assertThat(new MySqlVersion(product, text))
        .returns(mariaDb, MySqlVersion::isMariaDb)
        .returns(ranks, MySqlVersion::ranks)
        .returns(showsTriggers, MySqlVersion::showsTriggersToWriters);
  }
}
