package dev.lockstep.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.junit.jupiter.api.Test;

class ValuesTest {
  private final List<Object> bound = new ArrayList<>();
  private final Setter<Object> setter = (statement, index, value) -> bound.add(value);

  private Object bindAgain(Value value) throws SQLException {
    value.bind(null, 1);
    return bound.get(bound.size() - 1);
  }

  private static HeapAllowance upTo(long limit) {
    return bytes -> bytes <= limit;
  }

  private <T> void assertCopied(Supplier<T> make, Consumer<T> change) throws SQLException {
    T given = make.get();
    Value value = Values.object(given, upTo(1000), setter);
    value.bindFirst(null, 1);
    assertThat(bound).last().isSameAs(given);
    assertThat(value.changed()).isFalse();

    change.accept(given);
    assertThat(value.changed()).isTrue();
    assertThat(value.repeatable()).isTrue();
    assertThat(bindAgain(value)).isEqualTo(make.get());
  }

  @Test
  void aCopyIsSafeFromLaterChanges() throws SQLException {
    assertCopied(() -> new byte[] {1}, bytes -> bytes[0] = 2);
    assertCopied(() -> new long[] {1}, numbers -> numbers[0] = 2);
    assertCopied(() -> new byte[][] {{1}, null}, nested -> nested[0][0] = 2);
    assertCopied(() -> new Timestamp(0), time -> time.setNanos(1));
    assertCopied(() -> new Timestamp[] {new Timestamp(0)}, times -> times[0].setNanos(1));
    assertCopied(
        () -> new GregorianCalendar(2000, Calendar.MAY, 1), day -> day.add(Calendar.DATE, 1));
    assertCopied(() -> new HashMap<>(Map.of("a", "b")), map -> map.put("a", "c"));
  }

  @Test
  void anUnchangedBufferIsBoundItselfSoThatARefillReachesTheDriver() throws SQLException {
    byte[] buffer = {1};
    assertThat(bindAgain(Values.object(buffer, upTo(100), setter))).isSameAs(buffer);
  }

  @Test
  void aCalendarIsCopiedWithItsValue() throws SQLException {
    Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
    Value value =
        Values.zoned(
            new Timestamp(0), calendar, (s, i, v, zone) -> bound.add(zone.getTimeZone().getID()));
    calendar.setTimeZone(TimeZone.getTimeZone("UTC"));

    assertThat(bindAgain(value)).isEqualTo("Asia/Tokyo");
    assertThat(value.plain()).isFalse();
  }

  @Test
  void anUnknownObjectIsBoundOnceAsItIs() throws SQLException {
    for (Object unknown : List.of(new Object(), new Object[] {new Object()}, Map.of(1, 2))) {
      Value value = Values.object(unknown, upTo(100), setter);
      assertThat(value.repeatable()).isFalse();
      assertThat(bindAgain(value)).isSameAs(unknown);
      assertThatThrownBy(() -> bindAgain(value)).isInstanceOf(SQLException.class);
    }
  }

  @Test
  void aStreamWithinTheLimitRepeatsButOnlyItsFirstUse() throws Exception {
    InputStream in = new ByteArrayInputStream(new byte[] {1, 2, 3, 4});
    Value value = Values.bytes(in, 3, upTo(3), setter::set);

    assertThat(((InputStream) bindAgain(value)).readAllBytes()).containsExactly(1, 2, 3);
    assertThat(((InputStream) bindAgain(value)).readAllBytes()).containsExactly(1, 2, 3);
    assertThat(in.read()).isEqualTo(4);
    assertThat(List.of(value.use(), value.use())).containsExactly(true, false);
  }

  @Test
  void streamsComeThroughWholeOnEitherSideOfTheLimit() throws Exception {
    String text = "0123456789".repeat(500);
    for (int limit : new int[] {0, 1, 4999, 5000, 5001}) {
      Value bytes =
          Values.object(new ByteArrayInputStream(text.getBytes(UTF_8)), upTo(limit), setter);
      Value characters = Values.object(new StringReader(text), upTo(2L * limit), setter);
      StringWriter read = new StringWriter();
      ((Reader) bindAgain(characters)).transferTo(read);

      assertThat((InputStream) bindAgain(bytes)).hasBinaryContent(text.getBytes(UTF_8));
      assertThat(read).hasToString(text);
      assertThat(List.of(bytes.repeatable(), characters.repeatable())).containsOnly(limit >= 5000);
      assertThat(List.of(bytes.tooLarge(), characters.tooLarge())).containsOnly(limit < 5000);
    }
  }

  @Test
  void aStreamFailsWhereItWouldHave() throws Exception {
    IOException failure = new IOException("disk");
    InputStream broken =
        new FilterInputStream(new ByteArrayInputStream(new byte[] {7})) {
          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            if (available() == 0) {
              throw failure;
            }
            return super.read(buffer, offset, length);
          }
        };
    Value value = Values.object(broken, upTo(100), setter);
    InputStream seen = (InputStream) bindAgain(value);

    assertThat(value.repeatable()).isFalse();
    assertThat(seen.read()).isEqualTo(7);
    assertThatThrownBy(seen::read).isSameAs(failure);
  }

  @Test
  void lobsAndArraysOutliveTheirFreeing() throws SQLException {
    try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:");
        PreparedStatement query = h2.prepareStatement("SELECT ?, ?, ?")) {
      Blob blob = new SerialBlob(new byte[] {1});
      Clob clob = new SerialClob(new char[] {'a'});
      Array array = h2.createArrayOf("INTEGER", new Object[] {1, 2});
      List<Value> values =
          Stream.of(blob, clob, array)
              .map(o -> Values.object(o, upTo(100), PreparedStatement::setObject))
              .toList();
      blob.free();
      clob.free();
      array.free();
      for (int i = 0; i < values.size(); i++) {
        values.get(i).bind(query, i + 1);
      }

      ResultSet row = query.executeQuery();
      assertThat(row.next()).isTrue();
      assertThat(row.getBytes(1)).containsExactly(1);
      assertThat(row.getString(2)).isEqualTo("a");
      assertThat((Object[]) row.getArray(3).getArray()).containsExactly(1, 2);
    }
  }

  @Test
  void aTargetTypeThatMayAlterTheValueIsNoted() {
    assertThat(Values.object(127, Types.TINYINT, -1, upTo(0), setter).plain()).isTrue();
    assertThat(Values.object(128, Types.TINYINT, -1, upTo(0), setter).plain()).isFalse();
    assertThat(Values.object("01", Types.INTEGER, -1, upTo(0), setter).plain()).isFalse();
    assertThat(Values.object(new BigDecimal("1.25"), Types.DECIMAL, 1, upTo(0), setter).plain())
        .isFalse();
  }
}
