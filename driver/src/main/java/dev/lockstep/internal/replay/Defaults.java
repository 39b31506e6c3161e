package dev.lockstep.internal.replay;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import java.util.ArrayList;
import java.util.List;

/** Tells which columns an INSERT leaves to the server. */
final class Defaults {
  private Defaults() {}

  /** The columns that its rows give, in order, whether or not it lists them. */
  static List<String> givenColumns(Target insert, TableFacts table) {
    List<String> given = new ArrayList<>(insert.insertColumns());
    int width = insert.insertRows().isEmpty() ? 0 : insert.insertRows().get(0).size();
    for (Column column : table.columns()) {
      if (given.size() < width && !column.is(Column.Mark.INVISIBLE)) {
        given.add(column.name());
      }
    }
    return given;
  }

  /** Whether a row has no value, or DEFAULT, at this place among the given columns. */
  static boolean isLeftOut(List<Assignment> row, int place) {
    return place < 0 || place >= row.size() || row.get(place).source() == Assignment.Source.DEFAULT;
  }

  /** How many of the statement's rows may draw the column's value. */
  static long rowsThatDraw(BoundStatement insert, Column column, TableFacts table) {
    int place = givenColumns(insert.target(), table).indexOf(column.name());
    return insert.target().insertRows().stream()
        .filter(
            row ->
                isLeftOut(row, place)
                    || (column.is(Column.Mark.DRAWS_ON_ZERO) && mayBeZero(row.get(place), insert)))
        .count();
  }

  /** Whether the row is known to give the auto-increment column a value that makes it draw. */
  static boolean surelyDraws(
      List<Assignment> row, int place, BoundStatement insert, boolean onZero) {
    if (isLeftOut(row, place) || row.get(place).source() == Assignment.Source.CONSTANT) {
      return true;
    }
    Operand operand = row.get(place).operand();
    if (operand == null) {
      return false;
    }
    Object given = insert.object(operand.slot());
    return given == null
        || (onZero
            && (given instanceof Number || given instanceof String)
            && given.toString().matches("0+(\\.0*)?"));
  }

  /** Whether the column's default may come from a sequence, whatever type it is then given. */
  static boolean mayUseSequence(Column column) {
    boolean random =
        column.is(Column.Mark.PINNABLE) && column.type().family() == ColumnType.Family.UUID;
    return (column.is(Column.Mark.DRAWS_VALUE) || column.is(Column.Mark.DRAWS_ON_ZERO)) && !random;
  }

  private static boolean mayBeZero(Assignment value, BoundStatement insert) {
    Operand operand = value.operand();
    Object given = operand == null ? null : insert.object(operand.slot());
    return !((given instanceof Number || given instanceof String)
        && given.toString().matches("-?0*[1-9]\\d*"));
  }
}
