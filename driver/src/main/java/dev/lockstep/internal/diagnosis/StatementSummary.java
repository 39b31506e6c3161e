package dev.lockstep.internal.diagnosis;

import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.ShapeNote;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a report needs of a statement that may lock, and the code that first ran it. Immutable. */
public final class StatementSummary {

  private static final int MAX_NAMES = 16;

  private static final ShapeNote<StatementSummary> SEEN = new ShapeNote<>();

  public final String text;
  public final Shape.Kind kind;

  /** The tables that it locks, in lower case. Empty if Lockstep cannot tell. */
  public final List<String> tables;

  /** The tables that it names, other than as the target of a write. */
  public final List<String> read;

  /** The first table that it locks, in the letter case written; or nothing. */
  public final String spelling;

  final boolean byEqualities;
  final boolean limited;

  /** Whether it calls a procedure or an unknown function, which may lock anything. */
  final boolean isRoutine;

  private final long pattern;
  public final String site;

  StatementSummary(Shape shape, String site) {
    Target target = shape.unconfirmed().target;
    Condition where = target == null ? null : target.where();
    text = LogText.shorten(shape.text());
    kind = shape.kind();
    tables = names(shape.locked().stream().map(TableName::simpleName));
    read =
        names(
            shape.tables().stream()
                .filter(table -> !shape.written().contains(table))
                .map(TableName::simpleName));
    spelling = tables.isEmpty() ? "" : lastPart(shape.locked().get(0));

    byEqualities = where != null && where.onlyEqualities();
    limited = target != null && target.limited();
    isRoutine =
        kind == Shape.Kind.CALL
            || (shape.unconfirmed().understood && shape.unconfirmed().purity == Purity.UNKNOWN);

    pattern = shape.pattern();
    this.site = site;
  }

  /** Walks the stack only for a statement that is new. */
  public static StatementSummary of(Shape shape) {
    StatementSummary known = SEEN.get(shape);
    return known != null ? known : SEEN.add(shape, new StatementSummary(shape, CallSite.here(2)));
  }

  boolean updatesOrDeletes() {
    return kind == Shape.Kind.UPDATE || kind == Shape.Kind.DELETE;
  }

  public boolean inserts() {
    return kind == Shape.Kind.INSERT || kind == Shape.Kind.UPSERT;
  }

  /** Two threads may each have analysed a new statement, and a list may have had another length. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StatementSummary && pattern == ((StatementSummary) other).pattern;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(pattern);
  }

  private static List<String> names(Stream<String> names) {
    return names.distinct().limit(MAX_NAMES).collect(Collectors.toUnmodifiableList());
  }

  private static String lastPart(TableName table) {
    return table.parts().get(table.parts().size() - 1).text();
  }
}
