package dev.lockstep.internal.sql;

import static dev.lockstep.internal.sql.Examples.H2;
import static dev.lockstep.internal.sql.Examples.MYSQL;
import static dev.lockstep.internal.sql.Examples.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.sql.Shape.Kind;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  private static Shape shape(String sql, Syntax syntax) {
    return Script.analyse(sql, syntax).statements().get(0).shape();
  }

  @Test
  void numbersParametersAcrossTheTextAndSlotsWithinEachPiece() {
    List<ParsedStatement> statements =
        Script.of("update t set a='?' where id=?;; /* ? */ update t set a=? where id=?;", MYSQL)
            .statements();

    assertThat(statements).hasSize(2);
    assertThat(statements.get(0).slot(0).parameter()).isZero();
    assertThat(statements.get(0).slot(1).parameter()).isEqualTo(1);
    assertThat(statements.get(1).slot(0).parameter()).isEqualTo(2);
    assertThat(statements.get(1).slot(1).parameter()).isEqualTo(3);
    assertThat(statements.get(1).shape()).isSameAs(statements.get(0).shape());
  }

  @Test
  void cachesByTextAndSyntax() {
    String sql = "delete from t where \"id\" = ?";

    assertThat(Script.of(sql, MYSQL)).isSameAs(Script.of(sql, MySqlSyntax.of(true, false)));
    assertThat(shape(sql, H2)).isNotEqualTo(shape(sql, POSTGRESQL));
    assertThat(shape(sql, H2)).isEqualTo(shape("delete  from t -- c\nwhere \"id\" = 7", H2));
  }

  @Test
  void slotsSideBySideDoNotShareAShapeWithTheEscapedOperator() {
    assertThat(shape("select a 'x'? b", POSTGRESQL))
        .isNotEqualTo(shape("select a ?? b", POSTGRESQL));
  }

  @Test
  void fragmentsNameTheSlotsOfTheirStatement() {
    Condition where =
        shape("update t set a=? where id=(?::uuid) and b>1", POSTGRESQL).target().where();

    assertThat(where.sql().texts()).containsExactly("id=(", "::uuid) and b>", "");
    assertThat(where.sql().slots()).containsExactly(1, 2);
    assertThat(where.equalities().get("id").sql().texts()).containsExactly("", "::uuid");
    assertThat(where.equalities().get("id").sql().slots()).containsExactly(1);
  }

  @Test
  void callersCannotChangeACachedValue() {
    Slot slot = Script.of("select x'01'", MYSQL).statements().get(0).slot(0);
    ((byte[]) slot.literalValue())[0] = 9;

    assertThat((byte[]) slot.literalValue()).containsExactly(1);
  }

  @Test
  void splitsTenThousandStatements() {
    List<ParsedStatement> statements =
        Script.of("UPDATE t SET a = ?, b = ?, c = 1 WHERE id = ?;\n".repeat(10_000), MYSQL)
            .statements();

    assertThat(statements).hasSize(10_000).allMatch(parsed -> parsed.shape().understood());
    assertThat(statements.get(9_999).slot(3).parameter()).isEqualTo(30_000);
  }

  @Test
  void understandsThousandsOfRows() {
    Random random = new Random(1);
    String rows =
        Stream.generate(
                () ->
                    random
                        .ints(20, 0, 3)
                        .mapToObj(List.of("?", "NULL", "'x'")::get)
                        .collect(Collectors.joining(",", "(", ",now())")))
            .limit(5_000)
            .collect(Collectors.joining(","));

    assertThat(shape("insert into t values " + rows, MYSQL).target().insertRows()).hasSize(5_000);
  }

  @Test
  void understandsLongListsOfEverySort() {
    assertThat(
            shape("update t set a = case id " + "when ? then ? ".repeat(20_000) + "end", MYSQL)
                .understood())
        .isTrue();
    assertThat(
            shape("delete from t where " + "(a=? and b=?) or ".repeat(10_000) + "c", MYSQL)
                .understood())
        .isTrue();
    assertThat(
            shape(
                    "insert into t select ?, ? from dual"
                        + " union all select ?, ? from dual".repeat(5_000),
                    Examples.DAMENG)
                .understood())
        .isTrue();
  }

  @Test
  void listsNoMoreChoicesThanTheLimit() {
    Condition where =
        shape("delete from t where a in (?" + ",?".repeat(9_999) + ") and b in (1, 2)", MYSQL)
            .target()
            .where();

    assertThat(where.choices(Set.of("a"))).hasSize(10_000);
    assertThat(where.choices(Set.of("a", "b"))).isEmpty();
    assertThat(where.choices(Set.of())).isEmpty();
  }

  @Test
  void keepsKindAndTableOfWhatIsTooMuchForTheParser() {
    for (String value :
        List.of("(".repeat(100) + "1" + ")".repeat(100), "a+".repeat(60_000) + "1")) {
      Shape shape = shape("update t set a = " + value + " where id = ?", MYSQL);

      assertThat(shape.kind()).isEqualTo(Kind.UPDATE);
      assertThat(shape.understood()).isFalse();
      assertThat(shape.purity()).isEqualTo(Purity.UNKNOWN);
      assertThat(shape.written()).containsExactly(TableName.parse("t", MYSQL));
      assertThat(shape.target()).isNull();
    }
  }

  @Test
  void readsTableNamesFromSettings() {
    TableName name = TableName.parse(" Shop.`订单 ``A` ", MYSQL);

    assertThat(name.sql()).isEqualTo("Shop.`订单 ``A`");
    assertThat(name.schemaName()).isEqualTo("shop");
    assertThat(name.simpleName()).isEqualTo("订单 `a");
    assertThat(name.parts()).extracting(Name::quoted).containsExactly(false, true);
    assertThat(name).hasToString("Shop.订单 `A");
    assertThat(TableName.parse("t", H2).schemaName()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "a b", "a.", "a.b.c.d", "t; drop table t", "\"t", "\"\"", "'t'", "t(", "1"})
  void refusesWhatIsNoTableName(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TableName.parse(text, POSTGRESQL))
        .withMessageContaining("not a table name");
  }
}
