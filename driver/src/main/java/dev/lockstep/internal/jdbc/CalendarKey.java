package dev.lockstep.internal.jdbc;

import java.util.Calendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A calendar that was given to a getter. Drivers read its zone and overwrite its other fields, so
 * two with the same zone are the same argument.
 */
final class CalendarKey {
  final @Nullable Calendar calendar;
  private final List<Object> identity;

  CalendarKey(@Nullable Calendar given) {
    calendar = given == null ? null : (Calendar) given.clone();
    identity =
        calendar == null ? List.of() : List.of(calendar.getCalendarType(), calendar.getTimeZone());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CalendarKey && identity.equals(((CalendarKey) other).identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }
}
