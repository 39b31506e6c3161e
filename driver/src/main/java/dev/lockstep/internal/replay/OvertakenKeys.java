package dev.lockstep.internal.replay;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Refusal;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a history in the order of the writes that it records. A transaction that sets a row's
 * values and then inserts a row about it draws its key under that row's lock, so the highest key
 * marks the last write. A replay writes after the winner but keeps its older key, and so must not
 * be made if the winner has added to the same history. Increments give one result in either order.
 *
 * <p>The check misses a commit that comes just after it, and times or ids that the application got
 * in another way.
 */
final class OvertakenKeys {
  private final SequenceUse tables;

  /** The values that identify the rows which the journal has set or deleted so far. */
  private final Set<String> rowsSet = new HashSet<>();

  /** Each finds a row about one of those, with a higher key than an insert that is kept. */
  private final List<Query> queries = new ArrayList<>();

  OvertakenKeys(List<Execution> executions, SequenceUse tables) throws SQLException, Refused {
    this.tables = tables;
    List<Execution> unnoted = new ArrayList<>();
    for (Execution execution : executions) {
      ShownKeys shown = execution.keys;
      if (shown != null && !shown.isEmpty() && isPlainInsert(execution)) {
        for (Execution earlier : unnoted) {
          for (BoundStatement write : BoundStatement.of(earlier.call().entries())) {
            noteRowsSet(write);
          }
        }
        unnoted.clear();
        addQueries(BoundStatement.of(execution.call().entries()), shown);
      } else {
        unnoted.add(execution);
      }
    }
  }

  /** Asked once the winner has committed. Returns whether it sent anything. */
  boolean check(QueryRunner sql) throws SQLException, Refused {
    for (Query query : queries) {
      if (sql.first(query, row -> true) != null) {
        throw new Refused(Refusal.KEY_OVERTAKEN);
      }
    }
    return !queries.isEmpty();
  }

  private static boolean isPlainInsert(Execution execution) throws Refused {
    return execution.isInsert && execution.call().shapes().get(0).kind() == Shape.Kind.INSERT;
  }

  private void noteRowsSet(BoundStatement write) throws SQLException, Refused {
    Target target = write.shape().target();
    if (target == null || !(write.shape().kind() == Shape.Kind.DELETE || setsValue(write))) {
      return;
    }
    TableFacts facts = tables.facts(target.table());
    Condition where = target.where();
    List<String> given = Defaults.givenColumns(target, facts);
    for (Column column : facts.columns()) {
      if (!column.is(Column.Mark.UNIQUE)) {
        continue;
      }
      if (where != null) {
        for (Map<String, Operand> choice : where.choices(Set.of(column.name()))) {
          choice.values().forEach(operand -> rowsSet.add(text(write, operand)));
        }
      }
      for (List<Assignment> row : target.insertRows()) {
        Operand operand = operandAt(row, given.indexOf(column.name()));
        if (operand != null) {
          rowsSet.add(text(write, operand));
        }
      }
    }
  }

  /** A time beside an increment only stamps it. */
  private static boolean setsValue(BoundStatement write) {
    for (Assignment assignment : write.target().assignments().values()) {
      Operand operand = assignment.operand();
      Object value = operand == null ? null : write.object(operand.slot());
      if (assignment.source() != Assignment.Source.EXPRESSION
          && !(value instanceof Date || value instanceof Temporal)) {
        return true;
      }
    }
    return write.target().replaces();
  }

  private void addQueries(List<BoundStatement> inserts, ShownKeys shown)
      throws SQLException, Refused {
    BoundStatement first = inserts.get(0);
    TableFacts facts = tables.facts(first.target().table());
    for (Column key : facts.columns()) {
      boolean unnamed = key.is(Column.Mark.DRAWS_ON_ZERO) && !shown.has(key.name());
      String source = unnamed ? ShownKeys.AUTO_INCREMENT : key.name();
      if (!rowsSet.isEmpty()
          && key.type().family() == ColumnType.Family.NUMBER
          && Defaults.mayUseSequence(key)
          && shown.has(source)
          && Defaults.rowsThatDraw(first, key, facts) > 0) {
        String start =
            String.format(
                "SELECT 1 FROM %s WHERE %s > %s AND ",
                first.target().table().sql(),
                key.sql(),
                new BigDecimal(shown.get(source, 0)).toPlainString());
        Set<String> asked = new HashSet<>();
        for (BoundStatement insert : inserts) {
          addQueries(insert, facts, start, asked);
        }
      }
    }
  }

  private void addQueries(
      BoundStatement insert, TableFacts facts, String start, Set<String> asked) {
    List<String> given = Defaults.givenColumns(insert.target(), facts);
    for (Column column : facts.columns()) {
      for (List<Assignment> row : insert.target().insertRows()) {
        Operand operand = operandAt(row, given.indexOf(column.name()));
        if (operand != null
            && rowsSet.contains(text(insert, operand))
            && asked.add(column.sql() + text(insert, operand))) {
          Query query = new Query(start + column.sql() + " = ");
          insert.append(operand.sql(), query);
          queries.add(query.append(" LIMIT 1"));
        }
      }
    }
  }

  private static @Nullable Operand operandAt(List<Assignment> row, int place) {
    return place < 0 || place >= row.size() ? null : row.get(place).operand();
  }

  /** The same for a key however it is bound. */
  private static String text(BoundStatement statement, Operand operand) {
    Object value = statement.object(operand.slot());
    return value instanceof byte[] ? Arrays.toString((byte[]) value) : String.valueOf(value);
  }
}
