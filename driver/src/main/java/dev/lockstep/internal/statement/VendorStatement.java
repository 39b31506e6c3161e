package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The vendor's statement on which one call is to run.
 *
 * <p>Lockstep's entries go only to a statement that is known to be empty. Unless the driver has
 * been seen to obey {@code clearBatch}, a new statement takes the place of one that may hold
 * entries.
 */
public final class VendorStatement {
  /** Closes a statement and opens one like it, which has no batch and no values. */
  @FunctionalInterface
  public interface Replacer {
    Statement replace(Statement old) throws SQLException;
  }

  private final Clearing clearing;
  private final Replacer replacer;

  private Statement jdbc;
  private boolean loaded;

  /** Whether it may hold entries: it was given some, and has not since run a batch to its end. */
  private boolean holdsEntries;

  /** Whether it holds entries that the driver has not even tried to run. */
  private boolean unsent;

  private @Nullable SQLWarning heldWarnings;
  private int countsShown = -1;

  private VendorStatement(Statement jdbc, Clearing clearing, Replacer replacer, boolean loaded) {
    this.clearing = clearing;
    this.jdbc = jdbc;
    this.replacer = replacer;
    this.loaded = loaded;

    holdsEntries = loaded;
    unsent = loaded;
  }

  /** The application's: it holds the call's values, or its batch. */
  public static VendorStatement loaded(Statement jdbc, Clearing clearing, Replacer replacer) {
    return new VendorStatement(jdbc, clearing, replacer, true);
  }

  /** A new one, which holds nothing of the call. The caller closes the last {@link #jdbc}. */
  public static VendorStatement open(StatementSpec spec, QueryRunner sql, Clearing clearing)
      throws SQLException {
    Replacer replacer =
        old -> {
          int timeout = old.getQueryTimeout();
          old.close();
          Statement next = spec.open(sql);
          next.setQueryTimeout(timeout);
          sql.deadline().replaced(old, next);
          return next;
        };
    return new VendorStatement(spec.open(sql), clearing, replacer, false);
  }

  public Statement jdbc() {
    return jdbc;
  }

  /** Whether it is still as the application left it, so that the call is on its first run. */
  public boolean isLoaded() {
    return loaded;
  }

  /** Makes the next send bind Lockstep's copies of the values. */
  public void unload() {
    loaded = false;
    countsShown = -1;
    heldWarnings = null;
  }

  /** Sends the call as the application gave it. */
  public Result send(Call call) throws SQLException {
    if (call.isBatch() && (!loaded || (call.followsClearing() && !canClear(call)))) {
      return Result.of(send(call, call.entries()));
    } else if (!loaded) {
      call.entries().get(0).bind(jdbc);
    }
    loaded = false;
    return call.isBatch() ? Result.of(runBatch(call, call.count())) : call.invoke(jdbc);
  }

  /** Sends these entries as the statement's batch, and leaves it the application's values. */
  public long[] send(Call call, List<Entry> entries) throws SQLException {
    empty(call);
    long[] counts;
    try {
      holdsEntries = true;
      unsent = true;
      Entry.addAll(entries, jdbc);
      counts = runBatch(call, entries.size());
    } catch (SQLException | RuntimeException e) {
      try {
        bindAgain(call);
      } catch (SQLException unusable) {
        // The first failure is the one that says why.
      }
      throw e;
    }
    bindAgain(call);
    return counts;
  }

  /** Does now whatever {@link #skipBatch} needs that may fail. */
  public void prepareToSkip(Call call) throws SQLException {
    if (!canClear(call)) {
      empty(call);
    }
  }

  /** Notes that other statements have done the batch's work, and empties it. */
  public void skipBatch(Call call, int countsShown) throws SQLException {
    this.countsShown = countsShown;
    empty(call);
    // Running it would have dropped those of its last execution.
    jdbc.clearWarnings();
  }

  /** Keeps the entries of a batch that has failed from running with the statement's next batch. */
  public void discardBatch(Call call) throws SQLException {
    if (jdbc.isClosed()) {
      return;
    }
    jdbc.clearBatch();
    // A new statement would lack the keys of a batch that has run, or values that have no copies.
    if (unsent && call.repeatable()) {
      empty(call);
    }
  }

  /** How many counts of one the skipped batch would have left as results; -1 if it has run. */
  public int countsShown() {
    return countsShown;
  }

  /** Fetches the warnings now, since a command of Lockstep's is about to clear them. */
  public void holdWarnings() throws SQLException {
    heldWarnings = heldWarnings != null ? heldWarnings : jdbc.getWarnings();
  }

  public @Nullable SQLWarning heldWarnings() {
    return heldWarnings;
  }

  private boolean canClear(Call call) throws SQLException {
    return clearing.works(call.isPreparedBatch());
  }

  /** Leaves it with the application's values and no batch. */
  private void empty(Call call) throws SQLException {
    loaded = false;
    if (holdsEntries && canClear(call)) {
      jdbc.clearBatch();
    } else if (holdsEntries) {
      jdbc = replacer.replace(jdbc);
      bindAgain(call);
    }
    holdsEntries = false;
    unsent = false;
  }

  private long[] runBatch(Call call, int entries) throws SQLException {
    unsent = false;
    long[] counts = call.invoke(jdbc).counts;
    holdsEntries = false;
    if (counts.length > entries && call.givesOneCountAnEntry()) {
      throw new SurplusCounts(counts.length, entries);
    }
    return counts;
  }

  /** Done after the batch, since some drivers leave the values of the entry that ran last. */
  private void bindAgain(Call call) throws SQLException {
    Entry bindings = call.bindings;
    if (bindings != null && !jdbc.isClosed()) {
      bindings.bind(jdbc);
    }
  }
}
