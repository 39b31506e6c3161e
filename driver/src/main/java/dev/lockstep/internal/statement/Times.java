package dev.lockstep.internal.statement;

import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises a bound value that is a time, in the forms that applications keep them. */
public final class Times {
  private static final Pattern TEXT = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d");
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);

  private Times() {}

  /** A number counts if it is within a day of now, in seconds, milliseconds or microseconds. */
  public static boolean isTime(@Nullable Object value) {
    if (value instanceof Number) {
      double number = ((Number) value).doubleValue();
      return number > 1e9
          && (isNearNow(number * 1000) || isNearNow(number) || isNearNow(number / 1000));
    } else if (value instanceof String) {
      String text = (String) value;
      return text.length() > 4 && text.charAt(4) == '-' && TEXT.matcher(text).lookingAt();
    }
    return value instanceof Date || value instanceof Temporal || value instanceof Calendar;
  }

  private static boolean isNearNow(double millis) {
    return Math.abs(millis - System.currentTimeMillis()) < DAY_MILLIS;
  }
}
