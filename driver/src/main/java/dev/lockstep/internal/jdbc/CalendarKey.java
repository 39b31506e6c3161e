package dev.lockstep.internal.jdbc;

import java.util.Calendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A calendar that was given to a getter. Drivers use it for its zone and scribble on the rest, so
 * two with the same zone are the same argument.
 */
final class CalendarKey {
  private final @Nullable Calendar calendar;
  private final List<Object> identity;

  private CalendarKey(@Nullable Calendar calendar) {
    this.calendar = calendar;
    identity =
        calendar == null ? List.of() : List.of(calendar.getCalendarType(), calendar.getTimeZone());
  }

  static CalendarKey of(@Nullable Calendar calendar) {
    return new CalendarKey(calendar == null ? null : (Calendar) calendar.clone());
  }

  @Nullable Calendar calendar() {
    return calendar;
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
