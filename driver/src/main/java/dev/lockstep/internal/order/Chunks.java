package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Repeatability;
import dev.lockstep.internal.transaction.SkippedRecipes;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code chunk-size} and {@code isolate-failures} come to for one call.
 *
 * <p>Chunks have no commit between them, and change nothing that the caller sees. So {@code
 * chunk-size} alone leaves whole a batch that may be asked for generated keys, or runs unordered in
 * autocommit.
 */
final class Chunks {
  private static final Chunks WHOLE = new Chunks(0, false, false);
  private static final Set<Shape.Kind> INSERTS = Set.of(Shape.Kind.INSERT, Shape.Kind.UPSERT);

  /** The most entries of a chunk; zero for no limit. */
  final int size;

  final boolean isolate;

  /** Whether failures were to be isolated and cannot be. The transaction must still survive one. */
  final boolean failsWhole;

  private Chunks(int size, boolean isolate, boolean failsWhole) {
    this.size = size;
    this.isolate = isolate;
    this.failsWhole = failsWhole;
  }

  static Chunks of(Transaction transaction, Call call, Plan plan, ShortTransaction wrapper)
      throws SQLException {
    TableName table = call.shapes().get(0).written().get(0);
    TableSettings settings = transaction.catalog().settings(table);
    boolean isolate = settings.isolateFailures();
    boolean autoCommit = transaction.autoCommit();
    // The last batch of an import may have one entry, and its failure must not cost the others.
    boolean applies =
        call.count() > 1
            ? (isolate || settings.chunkSize() > 0)
            : (isolate && call.isBatch() && !autoCommit);
    if (!settings.enabled() || !applies) {
      return WHOLE;
    }
    String obstacle = obstacle(transaction, call, table, isolate);
    if (obstacle == null
        && autoCommit
        && ((!isolate && plan.tactic == Tactic.PASS) || !wrapper.invisible())) {
      obstacle = "in autocommit, its chunks would commit one by one";
    }
    if (obstacle == null) {
      return new Chunks(settings.chunkSize(), isolate, false);
    }
    SkippedRecipes.note(transaction, table, isolate ? "isolate-failures" : "chunk-size", obstacle);
    return new Chunks(0, false, isolate && !autoCommit && call.understood());
  }

  /** Whether the statement may be asked for generated keys. It keeps only its last batch's. */
  static boolean keepsKeys(Transaction transaction, Call call) {
    return call.is(Call.Flag.KEYS)
        || (transaction.dialect().has(Trait.KEYS_UNASKED)
            && !call.isPreparedBatch()
            && call.shapes().stream().map(Shape::kind).anyMatch(INSERTS::contains));
  }

  private static @Nullable String obstacle(
      Transaction transaction, Call call, TableName table, boolean isolate) throws SQLException {
    if (call.shapes().stream()
            .anyMatch(shape -> shape.returnsRows() || !shape.written().equals(List.of(table)))
        || call.entries().stream().anyMatch(entry -> entry.statements().size() > 1)) {
      return "its entries are not all single writes to this table";
    } else if (!isolate && keepsKeys(transaction, call)) {
      return "the statement keeps the generated keys of its last chunk only";
    }
    return Repeatability.of(call, transaction.catalog()) != Undo.INCOMPLETE
        ? null
        : "a chunk that fails could not be undone and sent again";
  }
}
