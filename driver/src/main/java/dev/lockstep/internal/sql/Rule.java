package dev.lockstep.internal.sql;

/** A way in which a server's reading of SQL departs from the standard, or adds to it. */
public enum Rule {
  // Blanks and comments

  /** Unicode's spaces and the control characters are white space. */
  UNICODE_SPACES,
  /** {@code #} starts a comment. */
  HASH_COMMENTS,
  /** {@code //} starts a comment. */
  SLASH_COMMENTS,
  /** {@code --} starts a comment only before white space. */
  SPACE_AFTER_DASHES,
  /** A carriage return surely ends a line comment. */
  CARRIAGE_RETURN_ENDS_COMMENT,
  /** Block comments do not nest. */
  UNNESTED_COMMENTS,
  /** It is not known whether block comments nest, or whether {@code //} starts a comment. */
  UNCERTAIN_COMMENTS,
  /** A block comment that starts with {@code !} or {@code M!} is run. */
  EXECUTABLE_COMMENTS,
  /** A block comment that starts with {@code +} is a hint, which may change the statement. */
  HINT_COMMENTS,

  // Names

  BACKQUOTED_NAMES,
  /** Every character beyond ASCII is a letter, even a wide space. */
  NON_ASCII_IS_LETTER,
  HASH_IN_NAMES,
  NAMES_START_WITH_DIGITS,
  /** Unquoted names fold to lower case. */
  LOWER_CASE_NAMES,
  /** Unquoted names do not fold. */
  NAMES_KEEP_CASE,

  // Values

  /** A backslash escapes the next character in a plain string. */
  BACKSLASH_ESCAPES,
  /** A backslash escape is always one character long: none gives a character by its number. */
  ONE_CHARACTER_ESCAPES,
  /** {@code U&} is no prefix of a string or a name. */
  NO_UNICODE_ESCAPES,
  DOUBLE_QUOTED_STRINGS,
  /** {@code E'text'}. */
  E_STRINGS,
  BACKSLASH_ESCAPES_IN_E_STRINGS,
  /** {@code q'[text]'}. */
  Q_STRINGS,
  /** {@code $$text$$}. */
  DOLLAR_STRINGS,
  /** {@code $tag$text$tag$}. */
  TAGGED_DOLLAR_STRINGS,
  /** {@code _utf8'text'}. */
  CHARSET_INTRODUCERS,
  /** {@code X'ff'} is surely a string of bytes. */
  HEX_IS_BYTES,
  /** {@code $1}. */
  DOLLAR_PARAMETERS,
  /** {@code :name}. */
  NAMED_PARAMETERS,

  // Expressions

  /** Any run of operator characters is an operator, {@code @} and JDBC's {@code ??} among them. */
  CUSTOM_OPERATORS,
  /** {@code &&} is AND, and {@code ||} may be OR. */
  LOGICAL_SYMBOLS,
  /** {@code BINARY value}. */
  BINARY_OPERATOR,
  /** All that stands between INTERVAL and its unit is an operand, even an AND. */
  INTERVAL_EXPRESSIONS,
  /** {@code name@link} is in another database. */
  DATABASE_LINKS,
  /** {@code s.nextval} and {@code s.currval} are ordinary columns. */
  NO_SEQUENCE_COLUMNS,
  /** The built-in NEXTVAL takes a name. Any other is the user's, and usually updates a table. */
  NEXTVAL_TAKES_NAME,
  /** {@code VALUES(column)} in an upsert is not the value that was to be inserted. */
  NO_VALUES_FUNCTION,

  // Tables

  /** DUAL is an ordinary name. */
  NO_DUAL,
  /** {@code ONLY table}. */
  ONLY_BEFORE_TABLE,
  /** LATERAL may stand before a function, as well as before a subquery. */
  LATERAL_FUNCTIONS,
  /** A real table wins over a common table expression of the same name. */
  TABLES_HIDE_CTES,

  // Statements

  /** Words such as LOW_PRIORITY, IGNORE and SQL_NO_CACHE may follow a verb. */
  VERB_MODIFIERS,
  /** IGNORE alone may follow a verb. */
  IGNORE_MODIFIER,
  /** RETURNING, OFFSET, EXCEPT, INTERSECT and WINDOW are never names; MINUS and its like are. */
  RESERVED_CLAUSE_WORDS,
  /** RETURN is short for RETURNING. */
  RETURN_CLAUSE,
  /** {@code SELECT .. INTO @variable}. */
  SELECT_INTO_VARIABLES,
  /** {@code SELECT .. INTO name} creates a table. */
  SELECT_INTO_TABLE,
  /** INSERT ALL and INSERT FIRST. */
  MULTI_TABLE_INSERT,
  /** {@code MERGE INTO table KEY (columns) VALUES ..}. */
  MERGE_WITH_KEY,
  /** {@code SET a.b = ..} assigns field b of column a. */
  FIELD_ASSIGNMENTS,
  /** The table that is written may be an alias that the statement's FROM declares. */
  WRITES_ALIAS_OF_SOURCE,
  /** In {@code DELETE FROM a USING b}, b is only read. */
  DELETE_USING_SOURCES,
  /** In {@code DELETE FROM a USING b}, b lists the tables, and a is an alias of some of them. */
  DELETE_USING_TARGETS,
  /** LOCK and UNLOCK may end the transaction. */
  LOCK_TABLES_COMMITS,
  /** CALL takes an expression, and not only a procedure. */
  CALL_TAKES_EXPRESSION,
  /** Every semicolon ends a statement. */
  NO_BLOCKS,
  /** The only block is a routine's BEGIN ATOMIC. */
  ONLY_ATOMIC_BLOCKS,
  /** A routine, which WITH may declare too, can have semicolons before its BEGIN. */
  DECLARATIONS_BEFORE_BEGIN
}
