package dev.lockstep.sql;

/** Works out the shape of one statement. */
final class Analyser {
  private Analyser() {}

  static Shape shapeOf(String text, Span statement) {
    return new Shape(
        new Shape.Facts(text, statement.syntax(), statement.size(), Kinds.of(statement)));
  }
}
