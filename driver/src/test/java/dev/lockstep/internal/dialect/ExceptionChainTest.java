package dev.lockstep.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.mysql.MySqlDialect;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExceptionChainTest {
  @ParameterizedTest
  @CsvSource({
    "1213, 40001, DEADLOCK",
    "1205, 40001, LOCK_TIMEOUT",
    "3572, HY000, LOCK_TIMEOUT",
    "1020, HY000, CONFLICT",
    "3024, HY000, CANCELLED",
    "4031, HY000, CONNECTION_LOST",
    "0, 08S01, CONNECTION_LOST",
    "3058, HY000, ORDINARY",
    "0, , ORDINARY"
  })
  void findsACodeInACauseOrFarDownTheChain(int code, String state, Failure expected) {
    SQLException failure = new SQLException("", state, code);
    SQLException first = new SQLException("", "23000", 1062);
    SQLException last = first;
    for (int i = 0; i < 100_000; i++) {
      SQLException next = new Stackless();
      last.setNextException(next);
      last = next;
    }
    last.initCause(new IllegalStateException(failure));

    assertThat(classify(failure)).isEqualTo(expected);
    assertThat(classify(first)).isEqualTo(expected);
  }

  @Test
  void theGravestFailureCountsAndCyclesEnd() {
    SQLException timeout = new SQLException("", "40001", 1205);
    SQLException deadlock = new SQLException("", "40001", 1213, timeout);
    timeout.setNextException(deadlock);
    deadlock.setNextException(timeout);
    timeout.initCause(deadlock);

    assertThat(classify(timeout)).isEqualTo(Failure.DEADLOCK);
    assertThat(classify(new SQLException("", "08003", timeout))).isEqualTo(Failure.CONNECTION_LOST);
  }

  private static Failure classify(SQLException exception) {
    return ExceptionChain.classify(exception, MySqlDialect::meaning);
  }

  /** Cheap enough to chain by the thousand. */
  private static final class Stackless extends SQLException {
    private static final long serialVersionUID = 1;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
