package dev.lockstep.internal.sql;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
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
    /** Also XA, LOCK TABLES and setting autocommit. */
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

  private static final Set<Kind> DML =
      Set.of(Kind.SELECT, Kind.INSERT, Kind.UPSERT, Kind.UPDATE, Kind.DELETE);

  /** A list of values, and then a list of such lists. */
  private static final Pattern VALUES = Pattern.compile("\\( ?\\?(?: ?, ?\\?)*+ ?\\)");

  private static final Pattern ROWS = Pattern.compile("\\(\\?\\)(?: ?, ?\\(\\?\\))++");

  private final String text;
  private final Syntax syntax;
  private final int tokenCount;
  private final Kind kind;

  // Set while the statement is read, and never after. Each starts as what is safe to assume.
  private Reading unconfirmed = Reading.NONE;
  private List<TableName> tables = List.of();
  private List<TableName> written = List.of();
  private List<TableName> locked = List.of();

  private boolean returnsRows;
  private boolean noWait;
  private boolean skipsLocked;

  private boolean locksShared;
  private boolean sequenceDraw;
  private @Nullable List<Integer> touchSlots;

  // Worked out when first asked for. Two threads may both do so, with the same result.
  private volatile @Nullable Reading confirmed;
  private volatile @Nullable NamedRows namedRows;
  private volatile @Nullable SelectList selectList;
  private volatile @Nullable ColumnWrites columnWrites;
  private volatile long pattern;
  final AtomicReferenceArray<@Nullable Object> notes =
      new AtomicReferenceArray<>(ShapeNote.MAX_NOTES);

  Shape(String text, Syntax syntax, int tokenCount, Kind kind) {
    this.text = text;
    this.syntax = syntax;
    this.tokenCount = tokenCount;
    this.kind = kind;
  }

  static Shape of(String text, Span statement) {
    boolean draw = statement.syntax().sequenceDraws.matches(statement);
    Kind kind = draw ? Kind.SELECT : Kinds.of(statement);
    Shape shape = new Shape(text, statement.syntax(), statement.size(), kind);
    if (draw) {
      shape.sequenceDraw = true;
      shape.returnsRows = true;
      shape.unconfirmed = new Reading(true, Purity.VARYING, false, null, false);
      shape.confirmed = shape.unconfirmed;
    } else if (DML.contains(kind)) {
      shape.readDml(statement);
    } else if (kind != Kind.DDL && kind != Kind.CALL && kind != Kind.UNKNOWN) {
      Purity purity = kind == Kind.SHOW ? Purity.PURE : Purity.SESSION;
      shape.unconfirmed = new Reading(false, purity, true, null, false);
    }
    return shape;
  }

  private void readDml(Span s) {
    TableScanner scanner = new TableScanner();
    boolean scanned = scanner.scan(s);
    tables = scanner.tables();
    written = scanner.written();
    locked = scanner.locked();
    noWait = scanner.noWait;
    skipsLocked = scanner.skipsLocked;
    locksShared =
        kind == Kind.SELECT && !locked.isEmpty() && !s.mentions("UPDATE") && written.isEmpty();
    boolean returning =
        s.contains("RETURNING") || (s.follows(Rule.RETURN_CLAUSE) && s.contains("RETURN"));
    returnsRows = kind == Kind.SELECT ? !s.contains("INTO") : returning;
    if (scanned && (kind == Kind.SELECT || !written.isEmpty())) {
      try {
        unconfirmed = read(s, scanner);
      } catch (Unreadable e) {
        // It keeps its kind and its tables, and is not understood.
      }
    }
  }

  private Reading read(Span s, TableScanner scanner) {
    Purities purities = new Purities(scanner.declaredNames);
    Purity purity = purities.of(s);
    boolean aims = kind != Kind.SELECT || (written.isEmpty() && !locked.isEmpty());
    Target target = aims ? Targets.of(s, purities) : null;
    touchSlots = written.isEmpty() ? null : Touches.in(s, target);
    return new Reading(true, purity, scanner.readsOtherRows(), target, ExplicitLocks.in(s, target));
  }

  /** Returns the lexer's view, which costs nothing. */
  public Reading unconfirmed() {
    return unconfirmed;
  }

  /** JSqlParser costs more than the rest of the analysis, and most statements never need it. */
  private Reading confirmed() {
    Reading known = confirmed;
    if (known == null) {
      known = !unconfirmed.understood || isWellFormed(tokens()) ? unconfirmed : Reading.NONE;
      confirmed = known;
    }
    return known;
  }

  private static boolean isWellFormed(Span statement) {
    return PlainStatement.matches(statement) || Grammar.accepts(statement);
  }

  /** Returns whether JSqlParser has already accepted it. */
  boolean isConfirmed() {
    Reading known = confirmed;
    return known != null && known.understood;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns whether it is an INSERT or an upsert. */
  public boolean inserts() {
    return kind == Kind.INSERT || kind == Kind.UPSERT;
  }

  /** Returns whether this is DML that was wholly parsed. If not, its tables may be incomplete. */
  public boolean understood() {
    return confirmed().understood;
  }

  /** Returns the statement without comments and with {@code ?} for each value: safe to log. */
  public String text() {
    return text;
  }

  public Purity purity() {
    return confirmed().purity;
  }

  /**
   * Returns each real table that the statement names, once. A CTE that a table could hide counts
   * too.
   */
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

  /** Returns whether it names a table besides its target: in a join, a subquery or a source. */
  public boolean readsOtherRows() {
    return confirmed().readsOtherRows;
  }

  public boolean returnsRows() {
    return returnsRows;
  }

  /** Whether it may take a lock that lasts to the end of the transaction. */
  public boolean mayLock() {

    return kind == Kind.SELECT
        ? !locked.isEmpty()
        : (kind != Kind.SHOW && kind != Kind.SESSION && kind != Kind.USE);
  }

  /** Returns whether it has a locking clause, or does nothing but assign columns to themselves. */
  public boolean locksExplicitly() {
    return confirmed().locksExplicitly;
  }

  /**
   * Returns the slots that, if they all hold times, leave it a write of nothing but times. Returns
   * null if it surely writes something else.
   */
  public @Nullable List<Integer> touchSlots() {
    return touchSlots;
  }

  /** Returns whether it is a query whose locks others can share. */
  public boolean locksShared() {
    return locksShared;
  }

  /** Returns whether it has NOWAIT or SKIP LOCKED. */
  public boolean neverWaits() {
    return noWait || skipsLocked;
  }

  public boolean hasNoWait() {
    return noWait;
  }

  /** Returns whether it is a SELECT that does nothing but draw from a sequence. */
  public boolean isSequenceDraw() {
    return sequenceDraw;
  }

  /** Returns the rows that an understood single-table write or locking read aims at. */
  public @Nullable Target target() {
    return confirmed().target;
  }

  /** Returns the values by which it names its rows. */
  public NamedRows namedRows() {
    NamedRows known = namedRows;
    if (known == null) {
      known = NamedRows.of(this);
      namedRows = known;
    }
    return known;
  }

  /** Returns where a plain query's columns come from, at the lexer's word. */
  public SelectList selectList() {
    SelectList known = selectList;
    if (known == null) {
      boolean plain = kind == Kind.SELECT && !mayLock() && unconfirmed.understood;
      known = plain ? SelectList.of(tokens()) : SelectList.UNKNOWN;
      selectList = known;
    }
    return known;
  }

  /** Returns what a write does to each column, at the lexer's word. */
  public ColumnWrites columnWrites() {
    ColumnWrites known = columnWrites;
    if (known == null) {
      known = new ColumnWrites(this);
      columnWrites = known;
    }
    return known;
  }

  /** Returns a number that it shares with statements that differ only in the length of a list. */
  public long pattern() {
    long hash = pattern;
    if (hash == 0) {
      String folded = ROWS.matcher(VALUES.matcher(text).replaceAll("(?)")).replaceAll("(?)");
      hash = 1;
      for (int i = 0; i < folded.length(); i++) {
        hash = (hash ^ folded.charAt(i)) * 0x100000001B3L;
      }
      pattern = hash;
    }
    return hash;
  }

  /** Reads the text again. Its slots are numbered as the statement's were. */
  Span tokens() {
    Splitter splitter = new Splitter(text, syntax);
    splitter.next();
    return Span.of(splitter.tokens, syntax);
  }

  int bytes() {
    return 1_200 + 4 * text.length() + 64 * tokenCount;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Shape
            && syntax == ((Shape) other).syntax
            && text.equals(((Shape) other).text));
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
