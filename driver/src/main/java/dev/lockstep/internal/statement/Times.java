package dev.lockstep.internal.statement;

import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises a bound value that is a time, in the forms that applications keep them. */
public final class Times {
  private static final Pattern TEXT = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d");
  private static final long MINUTE_MILLIS = TimeUnit.MINUTES.toMillis(1);
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);

  private Times() {}

  /** A number counts if it is within a day of now, in seconds, milliseconds or microseconds. */
  public static boolean isTime(@Nullable Object value) {
    if (value instanceof String) {
      String text = (String) value;
      return text.length() > 4 && text.charAt(4) == '-' && TEXT.matcher(text).lookingAt();
    }
    return value instanceof Date
        || value instanceof Temporal
        || value instanceof Calendar
        || countsTo(value, DAY_MILLIS);
  }

  /** Whether it is within a minute of now. One with no zone may be in this JVM's, or in UTC. */
  @SuppressWarnings("JavaUtilDate") // JDBC's date types extend it.
  public static boolean isPresent(@Nullable Object value) {
    if (value instanceof String) {
      return isTime(value) && isPresent(parse((String) value));
    } else if (value instanceof Calendar) {
      return isPresent(((Calendar) value).toInstant());
    } else if (value instanceof LocalDateTime) {
      LocalDateTime local = (LocalDateTime) value;
      return isPresent(local.atZone(ZoneId.systemDefault()))
          || isPresent(local.atZone(ZoneOffset.UTC));
    } else if (value instanceof Temporal
        && ((Temporal) value).isSupported(ChronoField.INSTANT_SECONDS)) {
      return isNear(
          1000.0 * ((Temporal) value).getLong(ChronoField.INSTANT_SECONDS), MINUTE_MILLIS);
    }
    return value instanceof Date
        ? isNear((double) ((Date) value).getTime(), MINUTE_MILLIS)
        : countsTo(value, MINUTE_MILLIS);
  }

  private static @Nullable Object parse(String time) {
    try {
      return DateTimeFormatter.ISO_DATE_TIME.parseBest(
          time.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
    } catch (DateTimeParseException otherText) {
      return null;
    }
  }

  private static boolean countsTo(@Nullable Object value, long margin) {
    double number = value instanceof Number ? ((Number) value).doubleValue() : 0;
    return number > 1e9
        && (isNear(number * 1000, margin)
            || isNear(number, margin)
            || isNear(number / 1000, margin));
  }

  private static boolean isNear(double millis, long margin) {
    return Math.abs(millis - System.currentTimeMillis()) < margin;
  }
}
