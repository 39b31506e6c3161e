package dev.lockstep.internal.locking;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key made of a statement's parameters and literals. */
final class GivenKey implements Key {
  private final BoundStatement step;
  private final List<Operand> operands;

  GivenKey(BoundStatement step, List<Operand> operands) {
    this.step = step;
    this.operands = operands;
  }

  @Override
  public @Nullable Object object(int part) {
    return step.object(operands.get(part).slot());
  }

  @Override
  public boolean plain(int part) {
    return step.plain(operands.get(part).slot());
  }

  @Override
  public @Nullable String castType(int part) {
    return operands.get(part).castType();
  }

  @Override
  public boolean stored() {
    Shape.Kind kind = step.shape().kind();
    return kind == Shape.Kind.UPSERT || kind == Shape.Kind.INSERT;
  }

  @Override
  public boolean canAppend(int part) {
    return step.canAppend(operands.get(part).sql());
  }

  @Override
  public void append(int part, Query query) {
    step.append(operands.get(part).sql(), query);
  }
}
