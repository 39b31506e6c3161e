package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Shape.Kind;
import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.Set;

/** Works out the shape of one statement. */
final class Analyser {
  private static final Set<Kind> DML =
      Set.of(Kind.SELECT, Kind.INSERT, Kind.UPSERT, Kind.UPDATE, Kind.DELETE);

  private Analyser() {}

  static Shape shapeOf(String text, Span statement) {
    boolean draw = SequenceDraws.matches(statement);
    Kind kind = draw ? Kind.SELECT : Kinds.of(statement);
    Shape.Facts facts = new Shape.Facts(text, statement.syntax(), statement.size(), kind);
    if (draw) {
      facts.understood = true;
      facts.sequenceDraw = true;
      facts.returnsRows = true;
      facts.readsOtherRows = false;
      facts.purity = Purity.VARYING;
    } else if (DML.contains(kind)) {
      readDml(statement, facts);
    } else if (kind == Kind.SHOW) {
      facts.purity = Purity.PURE;
    } else if (kind != Kind.DDL && kind != Kind.CALL && kind != Kind.UNKNOWN) {
      facts.purity = Purity.SESSION;
    }
    return new Shape(facts);
  }

  private static void readDml(Span statement, Shape.Facts facts) {
    TableScanner scanner = new TableScanner();
    boolean scanned = scanner.scan(statement);
    facts.tables = scanner.tables();
    facts.written = scanner.written();
    facts.locked = scanner.locked();
    facts.neverWaits = scanner.neverWaits();
    facts.returnsRows =
        facts.kind == Kind.SELECT
            ? !statement.contains("INTO")
            : statement.contains("RETURNING")
                || (statement.flavor() == Flavor.DAMENG && statement.contains("RETURN"));
    boolean writesNothing = facts.kind != Kind.SELECT && facts.written.isEmpty();
    if (!scanned || writesNothing || !Grammar.accepts(statement)) {
      return;
    }
    Purities purities = new Purities(scanner.declaredNames());
    facts.understood = true;
    facts.readsOtherRows = scanner.readsOtherRows();
    facts.purity = purities.of(statement);
    if (facts.kind != Kind.SELECT || (facts.written.isEmpty() && !facts.locked.isEmpty())) {
      facts.target = Targets.of(statement, purities);
    }
    facts.locksExplicitly = ExplicitLocks.in(statement, facts.target);
  }
}
