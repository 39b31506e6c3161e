package dev.lockstep.internal.statement;

import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Lockstep's copy of the entries that a statement has been given and has not yet run. */
public final class Batch {
  private final Set<Shape> shapes = new LinkedHashSet<>();
  private final Reservation reservation = new Reservation();
  private List<Entry> entries = new ArrayList<>();
  private int count;
  private long size;
  private long givenSize;
  private boolean known = true;
  private boolean repeatable = true;
  private boolean outgrown;
  boolean followsClearing;

  /** Adds an entry. A batch that outgrows Lockstep's share of the heap is forgotten. */
  public void add(Entry entry) {
    count++;
    for (ParsedStatement parsed : entry.statements()) {
      shapes.add(parsed.shape());
    }
    repeatable &= entry.use();
    if (known) {
      entries.add(entry);
      size += entry.size();
      givenSize += entry.givenSize();
      if (!reservation.resize(size)) {
        forget(true);
      }
    }
  }

  /** Lets go of the entries: the batch will run as the vendor's driver holds it. */
  public void forget(boolean forSize) {
    outgrown |= forSize;
    known = false;
    entries = List.of();
    size = 0;
    // Streams that were read ahead stay in the vendor's batch.
    reservation.resize(givenSize);
  }

  /** Notes that the application cleared an earlier batch, which a driver may have ignored. */
  public void noteClearing() {
    followsClearing = true;
  }

  /** Gives back the batch's part of the heap, once it has run or never will. */
  public void release() {
    reservation.release();
  }

  /** Every entry, unless they were forgotten. */
  public List<Entry> entries() {
    return entries;
  }

  /** The distinct statements, in order. */
  public Set<Shape> shapes() {
    return shapes;
  }

  public int count() {
    return count;
  }

  /** About how many bytes of heap the entries keep. */
  public long size() {
    return size;
  }

  public boolean known() {
    return known;
  }

  boolean outgrown() {
    return outgrown;
  }

  boolean repeatable() {
    return known && repeatable;
  }
}
