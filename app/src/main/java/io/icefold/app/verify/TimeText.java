package io.icefold.app.verify;

import io.icefold.schemas.Temporals;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads times as PostgreSQL, MySQL and Debezium spell them. The JDK's parsers know neither eras nor
 * hours past 23, and would take longer than all the rest of a comparison.
 */
final class TimeText {
  private static final long SECOND = 1_000_000;
  private static final long MINUTE = 60 * SECOND;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;
  private static final Pattern INTERVAL =
      Pattern.compile("P(?:(-?\\d+)Y)?(?:(-?\\d+)M)?((?:-?\\d+D)?(?:T.*)?)");

  private final String text;
  private int at;

  private TimeText(String text) {
    this.text = text;
  }

  static long epochDay(String text) {
    int infinity = infinity(text);
    return infinity != 0 ? infinity * (long) Temporals.INFINITE_DATE : new TimeText(text).date();
  }

  /** In UTC, where the text has a zone. */
  static long microOfDay(String text) {
    TimeText time = new TimeText(text);
    long micros = time.skip('-') ? -time.time() : time.time();
    long offset = time.offset();
    return offset == 0 ? micros : Math.floorMod(micros - offset, DAY);
  }

  static long epochMicros(String text) {
    int infinity = infinity(text);
    if (infinity != 0) {
      return infinity * Temporals.INFINITE_TIMESTAMP;
    }
    TimeText time = new TimeText(text);
    long day = time.date();
    time.at++;
    return Math.addExact(Math.multiplyExact(day, DAY), time.time() - time.offset());
  }

  /** From ISO 8601. Microseconds, or with months, which have no length, a list of both. */
  static Object interval(String text) {
    Matcher parts = INTERVAL.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not an interval");
    }
    long months = 12 * orZero(parts.group(1)) + orZero(parts.group(2));
    Duration rest = parts.group(3).isEmpty() ? Duration.ZERO : Duration.parse("P" + parts.group(3));
    long micros = TimeUnit.MICROSECONDS.convert(rest);
    return months == 0 ? micros : List.of(months, micros);
  }

  private static int infinity(String text) {
    return text.equals("infinity") ? 1 : text.equals("-infinity") ? -1 : 0;
  }

  private static long orZero(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }

  private long date() {
    skip('+');
    int year = skip('-') ? -digits() : digits();
    int month = after('-');
    int day = after('-');
    return LocalDate.of(text.endsWith(" BC") ? 1 - year : year, month, day).toEpochDay();
  }

  private long time() {
    long micros = digits() * HOUR + after(':') * MINUTE + (skip(':') ? digits() * SECOND : 0);
    if (skip('.')) {
      for (long unit = SECOND / 10; atDigit(); unit /= 10) {
        micros += unit * (text.charAt(at++) - '0');
      }
    }
    return micros;
  }

  private long offset() {
    int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
    long micros = 0;
    for (long unit = HOUR; sign != 0 && (unit == HOUR || skip(':')); unit /= 60) {
      micros += unit * digits();
    }
    return sign * micros;
  }

  private int after(char separator) {
    if (!skip(separator)) {
      throw new IllegalArgumentException("Expected " + separator);
    }
    return digits();
  }

  private int digits() {
    int start = at;
    while (atDigit()) {
      at++;
    }
    return Integer.parseInt(text, start, at, 10);
  }

  private boolean atDigit() {
    return at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private boolean skip(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }
}
