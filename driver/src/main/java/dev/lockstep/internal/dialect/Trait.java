package dev.lockstep.internal.dialect;

/**
 * How a server, or its driver as this connection has it set, behaves. Where a driver's setting
 * cannot be read, the trait is taken to be the one that makes Lockstep do less.
 */
public enum Trait {
  /** Any failure aborts the transaction, back to its last savepoint (PostgreSQL). */
  FAILURE_ABORTS,
  /** A deadlock is looked for only once a lock has been awaited for a while (PostgreSQL). */
  FINDS_DEADLOCKS_LATE,
  /** An update moves a row, and so changes the order of a query that asks for none (PostgreSQL). */
  UPDATES_MOVE_ROWS,

  /** A rollback undoes a change of the schema or of the client information. */
  TRANSACTIONAL_SETTINGS,
  /** The driver sets a savepoint before each statement (pgjdbc's autosave). */
  AUTOSAVE,
  /** A deadlock undoes only the statement (DM8). */
  DEADLOCK_UNDOES_STATEMENT,
  /** The server can be set to roll back the transaction at any failure (DM8's ROLL_ON_ERR). */
  FAILURE_MAY_ROLL_BACK,
  /** A batch's exception may hide that the transaction was rolled back (MySQL, MariaDB). */
  HIDES_ROLLBACK,
  /** Locking a missing row locks a gap, and only a plain read starts the snapshot (InnoDB). */
  GAP_LOCKS,
  /** The catalog may hide from a user the foreign keys that refer to a table. */
  HIDES_FOREIGN_KEYS,
  /** The driver keeps the generated keys of a plain statement, whether asked to or not. */
  KEYS_UNASKED,
  /** The driver fetches warnings when it is asked for them, and a commit clears them. */
  WARNINGS_ON_DEMAND,
  /** An INSERT may give any column a value, with OVERRIDING SYSTEM VALUE. */
  OVERRIDES_DEFAULTS,
  /** One locking query takes its locks in the order of its ORDER BY on the primary key. */
  LOCKS_IN_QUERY_ORDER,
  /** A list of whole numbers is best sent as one array, which keeps one plan (PostgreSQL). */
  ARRAYS_FOR_LISTS,
  /** One statement for many rows is faster than a batch; see {@link Dialect#fusedWrites}. */
  FUSES,
  /** Arrays and dates are copied when they are set, not read when the statement runs. */
  COPIES_WHEN_SET,
  /** A calendar is kept as it is, and its zone is read only when the statement runs. */
  HOLDS_CALENDARS,
  /** A Blob or Clob is an object on the server, made when it is set (PostgreSQL). */
  LARGE_OBJECTS,
  /** A statement stays in the schema that was current when it was made. */
  STATEMENTS_KEEP_SCHEMA,
  /** Counts are of rows changed, not rows found (useAffectedRows). */
  COUNTS_CHANGED_ROWS,
  /** An UPDATE or DELETE batch of two or more goes as one command that gives no counts. */
  BULK_UPDATES,
  /** A parameter keeps the type of an earlier value, to which later ones are converted. */
  PARAMETERS_KEEP_TYPES,
  /** Entries are merged into statements that fail on a repeated key (reWriteBatchedInserts). */
  MERGES_UPSERTS,
  /** In autocommit, a prepared UPDATE or DELETE batch holds the locks of many entries at once. */
  AUTOCOMMIT_HOLDS_UPDATES,
  /** The same for a prepared upsert batch. */
  AUTOCOMMIT_HOLDS_UPSERTS,
  /** The same for INSERT IGNORE and REPLACE alone, which MariaDB's driver sends in bulk. */
  AUTOCOMMIT_HOLDS_INSERTS,
  /** The same for a plain statement's batch, and for statements joined by semicolons. */
  AUTOCOMMIT_HOLDS_TEXTS
}
