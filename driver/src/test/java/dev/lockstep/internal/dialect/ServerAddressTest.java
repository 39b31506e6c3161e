package dev.lockstep.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerAddressTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jdbc:mysql://db:3306/shop?user=a&password=secret | //db/shop",
        "jdbc:mariadb://db/shop?socketTimeout=5 | //db/shop",
        "jdbc:mysql://db:33060/shop | //db:33060/shop",
        "jdbc:mysql://a:secret@db/shop | //db/shop",
        "jdbc:mysql://a:sec;r&e@t@db/shop | //db/shop",
        "jdbc:mysql://a:secret@one:3306,b:secret@two/shop | //one,two/shop",
        "jdbc:mysql://(host=db,password=secret)/shop | //(host=db,)/shop",
        "jdbc:mysql://address=(host=db)(password=sec;ret)/shop | //address=(host=db)()/shop",
        "jdbc:mysql:///shop?password=secret&cloudSqlInstance=p:r:i | ///shop;cloudSqlInstance=p:r:i",
        "jdbc:mysql://db/shop?password=sec@ret | //db/shop",
        "jdbc:h2:mem:shop;PASSWORD=secret | mem:shop"
      })
  void keepsTheAddressAndNoPassword(String url, String address) {
    assertThat(ServerAddress.of(url, 3306)).isEqualTo(address);
  }
}
