package dev.lockstep.internal.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The value that a statement gives to one column. */
public final class Assignment {
  /** Where the value comes from. */
  public enum Source {
    OPERAND,
    /** NULL, TRUE or FALSE. */
    CONSTANT,
    DEFAULT,
    /** In an upsert: what it would have inserted in the same column, or the column as it is. */
    INSERTED_VALUE,
    EXPRESSION
  }

  private static final Set<String> CONSTANTS = Token.keys("NULL TRUE FALSE");
  private static final Assignment CONSTANT = new Assignment(Source.CONSTANT, null);
  private static final Assignment DEFAULT = new Assignment(Source.DEFAULT, null);
  static final Assignment INSERTED_VALUE = new Assignment(Source.INSERTED_VALUE, null);
  static final Assignment UNCHANGED = new Assignment(Source.INSERTED_VALUE, null);
  static final Assignment EXPRESSION = new Assignment(Source.EXPRESSION, null);

  private final Source source;
  private final @Nullable Operand operand;

  private Assignment(Source source, @Nullable Operand operand) {
    this.source = source;
    this.operand = operand;
  }

  /** Classes a value without regard to the columns that it names. */
  static Assignment of(Span value) {
    Operand operand = Operand.of(value);
    Span s = value.unwrapped();
    if (operand != null) {
      return new Assignment(Source.OPERAND, operand);
    } else if (s.size() != 1) {
      return EXPRESSION;
    }
    return s.get(0).in(CONSTANTS) ? CONSTANT : s.has(0, "DEFAULT") ? DEFAULT : EXPRESSION;
  }

  public Source source() {
    return source;
  }

  /** Returns the operand when the source is one. */
  public @Nullable Operand operand() {
    return operand;
  }

  @Override
  public String toString() {
    return operand == null ? source.toString() : operand.toString();
  }
}
