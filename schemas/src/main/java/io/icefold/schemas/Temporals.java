package io.icefold.schemas;

import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** How dates and times are stored where Iceberg has no form for them, and how they read as text. */
public final class Temporals {
  /** Infinity as a timestamp; its negative is minus infinity. Both sort past every real value. */
  public static final long INFINITE_TIMESTAMP = Long.MAX_VALUE;

  public static final int INFINITE_DATE = Integer.MAX_VALUE;
  public static final long SECONDS_PER_DAY = 86_400;
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long NANOS_PER_SECOND = 1_000_000_000;
  public static final int NANOS_PER_MICRO = 1_000;

  private static final DateTimeFormatter TO_SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT);

  private Temporals() {}

  public static String infinityText(boolean positive) {
    return positive ? "infinity" : "-infinity";
  }

  public static String dateText(long days) {
    return days == INFINITE_DATE || days == -INFINITE_DATE
        ? infinityText(days > 0)
        : LocalDate.ofEpochDay(days).toString();
  }

  /** Also for MySQL's times, which may be negative or longer than a day. */
  public static String timeText(long seconds, int nanos) {
    Duration signed = Duration.ofSeconds(seconds, nanos);
    Duration time = signed.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d%s",
        signed.isNegative() ? "-" : "",
        time.toHours(),
        time.toMinutesPart(),
        time.toSecondsPart(),
        fraction(time.toNanosPart()));
  }

  public static String timestampText(long seconds, int nanos, boolean zoned) {
    return TO_SECONDS.format(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC))
        + fraction(nanos)
        + (zoned ? "Z" : "");
  }

  /** Six digits, or nine where the last three are needed. */
  private static String fraction(int nanos) {
    String digits = Long.toString(NANOS_PER_SECOND + nanos);
    return "." + digits.substring(1, nanos % NANOS_PER_MICRO == 0 ? 7 : 10);
  }
}
