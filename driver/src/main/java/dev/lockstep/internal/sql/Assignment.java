package dev.lockstep.internal.sql;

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

  static final Assignment CONSTANT = new Assignment(Source.CONSTANT, null);
  static final Assignment DEFAULT = new Assignment(Source.DEFAULT, null);
  static final Assignment INSERTED_VALUE = new Assignment(Source.INSERTED_VALUE, null);
  static final Assignment UNCHANGED = new Assignment(Source.INSERTED_VALUE, null);
  static final Assignment EXPRESSION = new Assignment(Source.EXPRESSION, null);

  private final Source source;
  private final @Nullable Operand operand;

  private Assignment(Source source, @Nullable Operand operand) {
    this.source = source;
    this.operand = operand;
  }

  static Assignment of(Operand operand) {
    return new Assignment(Source.OPERAND, operand);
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
