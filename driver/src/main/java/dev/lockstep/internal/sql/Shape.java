package dev.lockstep.internal.sql;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement does, whatever its values. Immutable. */
public final class Shape {
  /** The sort of statement. */
  public enum Kind {
    SELECT,
    INSERT,
    /** ON DUPLICATE KEY UPDATE, ON CONFLICT, INSERT IGNORE, REPLACE and MERGE. */
    UPSERT,
    UPDATE,
    DELETE,
    DDL,
    TEMPORARY_DDL,
    /** Also XA, MySQL's LOCK TABLES and setting autocommit. */
    TRANSACTION_CONTROL,
    /** SET, RESET and DISCARD. */
    SESSION,
    USE,
    /** SHOW, DESCRIBE and an EXPLAIN that runs nothing. */
    SHOW,
    CALL,
    /** May be any of the others, or several of them. */
    UNKNOWN
  }

  /** A shape in the making. It starts as a statement of which only the kind is known. */
  static final class Facts {
    final String text;
    final Syntax syntax;
    final int tokenCount;
    final Kind kind;
    boolean understood;
    Purity purity = Purity.UNKNOWN;
    Collection<TableName> tables = List.of();
    Collection<TableName> written = List.of();
    Collection<TableName> locked = List.of();
    boolean readsOtherRows = true;
    boolean returnsRows;
    boolean neverWaits;
    boolean locksExplicitly;
    boolean sequenceDraw;
    @Nullable Target target;

    Facts(String text, Syntax syntax, int tokenCount, Kind kind) {
      this.text = text;
      this.syntax = syntax;
      this.tokenCount = tokenCount;
      this.kind = kind;
    }
  }

  private final Facts facts;
  private final List<TableName> tables;
  private final List<TableName> written;
  private final List<TableName> locked;

  Shape(Facts facts) {
    this.facts = facts;
    this.tables = List.copyOf(facts.tables);
    this.written = List.copyOf(facts.written);
    this.locked = List.copyOf(facts.locked);
  }

  public Kind kind() {
    return facts.kind;
  }

  /** Returns whether this is DML that was wholly parsed. If not, its tables may be incomplete. */
  public boolean understood() {
    return facts.understood;
  }

  /** Returns the statement without comments and with {@code ?} for each value: safe to log. */
  public String text() {
    return facts.text;
  }

  public Purity purity() {
    return facts.purity;
  }

  /** Returns each real table that the statement names, once. On H2 a CTE's name may be one. */
  public List<TableName> tables() {
    return tables;
  }

  /** Returns the tables that it may write. */
  public List<TableName> written() {
    return written;
  }

  /** Returns the tables that it may write or reads with a lock, in the order named. */
  public List<TableName> locked() {
    return locked;
  }

  /** Returns whether it names a table besides its own: in a join, a subquery or a source. */
  public boolean readsOtherRows() {
    return facts.readsOtherRows;
  }

  public boolean returnsRows() {
    return facts.returnsRows;
  }

  /** Whether it may take a lock that lasts to the end of the transaction. */
  public boolean mayLock() {
    Kind kind = kind();
    return kind == Kind.SELECT
        ? !locked().isEmpty()
        : (kind != Kind.SHOW && kind != Kind.SESSION && kind != Kind.USE);
  }

  /** Returns whether it has a locking clause, or does nothing but assign columns to themselves. */
  public boolean locksExplicitly() {
    return facts.locksExplicitly;
  }

  /** Returns whether it has NOWAIT or SKIP LOCKED. */
  public boolean neverWaits() {
    return facts.neverWaits;
  }

  /** Returns whether it is a SELECT that does nothing but draw from a sequence. */
  public boolean isSequenceDraw() {
    return facts.sequenceDraw;
  }

  /** Returns the rows that an understood single-table write or locking read aims at. */
  public @Nullable Target target() {
    return facts.target;
  }

  int bytes() {
    return 600 + 4 * facts.text.length() + 64 * facts.tokenCount;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Shape
            && facts.syntax == ((Shape) other).facts.syntax
            && text().equals(((Shape) other).text()));
  }

  @Override
  public int hashCode() {
    return text().hashCode();
  }

  @Override
  public String toString() {
    return text();
  }
}
