package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.InsertText;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Slot;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites an INSERT so that it gives each defaulted value that the application read. A rollback
 * does not give a sequence's value back, so nobody else can have drawn it.
 */
final class PinnedDefaults {
  /** What can stand between quotes in a plain statement, which has no parameters to bind. */
  private static final Pattern PLAIN = Pattern.compile("[\\w :.+-]+");

  private final Dialect dialect;
  private final ShownKeys shown;
  private final TableFacts facts;
  private final List<Column> pinned = new ArrayList<>();

  PinnedDefaults(Dialect dialect, ShownKeys shown, TableFacts facts) {
    this.dialect = dialect;
    this.shown = shown;
    this.facts = facts;
  }

  /** Whether {@link #pin} has left out a draw from a sequence. */
  boolean skipsDraw() {
    return pinned.stream().anyMatch(Defaults::mayUseSequence);
  }

  Call pin(Call call) throws SQLException, Refused {
    BoundStatement first = BoundStatement.of(call.entries()).get(0);
    Shape shape = first.shape();
    List<String> given = Defaults.givenColumns(first.target(), facts);
    for (Column column : facts.columns()) {
      int place = given.indexOf(column.name());
      if (column.is(Column.Mark.PINNABLE)
          && shown.has(column.name())
          && first.target().insertRows().stream().anyMatch(row -> Defaults.isLeftOut(row, place))) {
        pinned.add(column);
      }
    }
    if (pinned.isEmpty()) {
      return call;
    }
    int rows = first.target().insertRows().size();
    if (call.shapes().size() > 1
        || !facts.hasDistinctNames()
        || !InsertText.returnsOnlyColumns(shape)
        || (shape.kind() == Shape.Kind.UPSERT && !isSimpleUpsert(shape, call.count() * rows))) {
      throw new Refused(Refusal.GENERATED_KEY);
    }
    List<Column> columns = new ArrayList<>();
    for (String name : given) {
      Column column = facts.column(name);
      if (column == null) {
        throw new Refused(Refusal.UNKNOWN_TABLE);
      }
      columns.add(column);
    }
    pinned.stream().filter(column -> !given.contains(column.name())).forEach(columns::add);
    List<Entry> entries = new ArrayList<>();
    for (Entry entry : call.entries()) {
      entries.add(rewrite(entry, columns, entries.size() * rows, rows));
    }
    return call.withEntries(entries);
  }

  /**
   * An upsert may return an old row or none. One row can still be matched with its result, and an
   * old row's values do no harm in a row that is not inserted, unless the update reads them.
   */
  private boolean isSimpleUpsert(Shape upsert, int rows) {
    String text = upsert.text().toLowerCase(Locale.ROOT).replace("\"", "");
    Target target = Objects.requireNonNull(upsert.target());
    for (Column column : pinned) {
      Assignment own = target.assignments().get(column.name());
      int copies = own != null && own.source() == Assignment.Source.INSERTED_VALUE ? 1 : 0;
      if (Pattern.compile("excluded\\.(\\*|" + Pattern.quote(column.name()) + "\\b)")
              .matcher(text)
              .results()
              .count()
          > copies) {
        return false;
      }
    }
    return rows == 1 && text.startsWith("insert into");
  }

  private Entry rewrite(Entry entry, List<Column> columns, int firstRow, int rows)
      throws SQLException, Refused {
    Map<Column, List<String>> printed = new HashMap<>();
    for (Column column : pinned) {
      List<String> values = printed.computeIfAbsent(column, unused -> new ArrayList<>());
      for (int row = 0; row < rows; row++) {
        values.add(shown.get(column.name(), firstRow + row));
        if (!entry.isPrepared() && !PLAIN.matcher(values.get(row)).matches()) {
          throw new Refused(Refusal.GENERATED_KEY);
        }
      }
    }
    ParsedStatement parsed = entry.statements().get(0);
    List<@Nullable Value> bound = new ArrayList<>();
    InsertText.Values values =
        new InsertText.Values() {
          @Override
          public String slot(int index) {
            Slot slot = parsed.slot(index);
            if (slot.parameter() > 0) {
              bound.add(entry.value(slot.parameter()));
            }
            return slot.literalSql();
          }

          @Override
          public String instead(int row, int column) {
            List<String> known = printed.get(columns.get(column));
            if (known == null) {
              return "DEFAULT";
            } else if (!entry.isPrepared()) {
              return "'" + known.get(row) + "'";
            }
            bound.add(Value.of(known.get(row), dialect::bindPrinted));
            return "?";
          }
        };
    String sql =
        InsertText.rewrite(
            parsed.shape(), columns.stream().map(Column::sql).collect(Collectors.toList()), values);
    return new Entry(
        sql,
        Script.of(sql, dialect.syntax(sql)),
        entry.isPrepared() ? bound.toArray(new Value[0]) : null);
  }
}
