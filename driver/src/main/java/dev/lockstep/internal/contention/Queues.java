package dev.lockstep.internal.contention;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The queues of automatic gates and turns. There is no lock to hold: a transaction is simply behind
 * every open one that it may collide with and that came first, whether that had a turn or not.
 */
public final class Queues {
  private Queues() {}

  /** Whether the record's latest call is the moment to {@link #join} any queue of the meeting. */
  public static boolean isDue(
      TransactionRecord record, Meeting meeting, Cure cure, boolean locking) {
    if (record.readOnly
        || !record.kind.takesPartIn(meeting, locking)
        || record.placeAt(meeting, cure) != null) {
      return false;
    } else if (cure == Cure.GATE) {
      return meeting.isGated() && (locking || record.running == 0);
    }
    TurnValues turn = meeting.turnValues();
    return turn != null && turn.areDue(record);
  }

  /** Joins the queues of these meetings all at once, so that no two wait for each other. */
  public static List<Place> join(
      DatabaseHistory history,
      TransactionRecord record,
      List<Meeting> meetings,
      Cure cure,
      String schema) {
    List<Place> places = new ArrayList<>();
    record.schema = schema;
    Map<Meeting, Set<String>> valuesOf = new HashMap<>();
    for (Meeting meeting : meetings) {
      valuesOf.put(meeting, cure == Cure.GATE ? Set.of("") : turnValues(meeting).dueFor(record));
    }
    synchronized (history) {
      record.lastActive = System.nanoTime();
      for (Meeting meeting : meetings) {
        Set<String> values = Objects.requireNonNull(valuesOf.get(meeting));
        List<TransactionRecord> ahead = new ArrayList<>();
        for (TransactionRecord other : history.open()) {
          if (mayCollide(record, other, meeting) && cameFirst(other, meeting, cure, values)) {
            ahead.add(other);
          }
        }
        places.add(new Place(meeting, cure, values, record, schema, ahead));
      }
      record.places.addAll(places);
    }
    return places;
  }

  /**
   * A wait for the sides of a deadlock that is still to be resolved, and for others that the cure
   * came too late for, if the record is about to lock their rows ahead; otherwise null. It would
   * take a row that one of them has yet to lock, and so would each newcomer after it.
   */
  public static @Nullable Wait behindDeadlock(
      DatabaseHistory history, TransactionRecord record, Meeting meeting) {
    PossibleKeys keys = meeting.keysLockedAhead;
    if (keys == null
        || System.nanoTime() - meeting.unsettledUntil > 0
        || record.deadlocked
        || record.holdsOldRows()
        || !keys.areDue(record)) {
      return null;
    }
    Set<String> values = keys.in(record.statements());
    List<TransactionRecord> sides = new ArrayList<>(history.open());
    sides.removeIf(
        other ->
            !(other.deadlocked || locksUncured(other, meeting))
                || other.isOnThreadOf(record)
                || Collections.disjoint(values, keys.in(other.statements())));
    return sides.isEmpty() ? null : new Wait(meeting, sides);
  }

  /** Whether it took its first lock before the cure came, and so goes on in an order of its own. */
  private static boolean locksUncured(TransactionRecord other, Meeting meeting) {
    return other.kind.meetings().contains(meeting)
        && other.statements().stream()
            .anyMatch(
                lock ->
                    lock.locksOldRows()
                        && lock.began != 0
                        && lock.began - meeting.changed < 0
                        && meeting.tables.contains(lock.tableName()));
  }

  /** Notes that the transaction is waiting in its places, or has stopped. */
  public static void setWaiting(TransactionRecord record, boolean waiting) {
    long now = System.nanoTime();
    record.waitedMidway += waiting || record.running == 0 ? 0 : now - record.lastActive;
    record.lastActive = now;
    record.waiting = waiting;
  }

  private static boolean mayCollide(
      TransactionRecord record, TransactionRecord other, Meeting meeting) {
    String schema = other.schema;
    // Another transaction of this thread cannot end while this one waits.
    return other.kind.root.equals(meeting.partnerOf(record.kind))
        && !other.isOnThreadOf(record)
        && !other.equals(record)
        && !other.overdue
        && !other.readOnly
        && (schema == null || schema.equals(record.schema))
        && other.kind.takesPartIn(meeting, other.sequence != null)
        && other.places.stream().noneMatch(place -> place.isBehind(record));
  }

  /** One that was under way before the cure was learned has no place, and counts all the same. */
  private static boolean cameFirst(
      TransactionRecord other, Meeting meeting, Cure cure, Set<String> values) {
    Place place = other.placeAt(meeting, cure);
    if (place != null) {
      return !Collections.disjoint(place.values, values);
    } else if (cure == Cure.GATE) {
      return other.running != 0;
    }
    List<RecordedStatement> sent = other.statements();
    sent.removeIf(statement -> statement.began == 0);
    return !Collections.disjoint(values, turnValues(meeting).heldAfter(sent));
  }

  /** A meeting that has once had a turn keeps one. */
  private static TurnValues turnValues(Meeting meeting) {
    return Objects.requireNonNull(meeting.turnValues());
  }
}
