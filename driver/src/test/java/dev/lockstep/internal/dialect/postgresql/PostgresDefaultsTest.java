package dev.lockstep.internal.dialect.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresDefaultsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'a'::character varying",
        "'{}'::\"My Type\"[]",
        "(0)::numeric(10,2)",
        "(now() AT TIME ZONE 'utc'::text)",
        "timezone('utc'::text, clock_timestamp())"
      })
  void castsAndTheClockDrawNothing(String expression) {
    assertThat(draws(expression)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nextval('s'::regclass)",
        "('a'::text || (random())::text)",
        "('t'::boolean AND mine())",
        "app.clock_timestamp()"
      })
  void whatStandsBesideThemMay(String expression) {
    assertThat(draws(expression)).isTrue();
  }

  private static boolean draws(String expression) {
    TableDraft draft = new TableDraft();
    draft.add("c", "c", ColumnType.UNKNOWN);
    draft.defaultsTo("c", expression, PostgresCatalog.FIXED);
    return draft.finish().column("c").is(Column.Mark.DRAWS_VALUE);
  }
}
