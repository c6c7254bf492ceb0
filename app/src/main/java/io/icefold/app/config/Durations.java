package io.icefold.app.config;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as people type them: 10s, 10 s, 1.5h, 1h 30m, 2 days, PT10S. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("(\\d{1,12}(?:\\.\\d+)?)\\s*([a-z]+)\\s*");
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Durations() {}

  /** Empty unless the text is a time from a millisecond to a century. */
  public static Optional<Duration> parse(String text) {
    String lower = text.toLowerCase(Locale.ROOT).replace('\u00a0', ' ');
    return (lower.startsWith("p") ? iso(text) : withUnits(lower))
        .filter(time -> time.compareTo(LONGEST) <= 0 && time.toMillis() > 0);
  }

  private static Optional<Duration> iso(String text) {
    try {
      return Optional.of(Duration.parse(text));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static Optional<Duration> withUnits(String text) {
    Matcher part = PART.matcher(text);
    double millis = 0;
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt() || millisOf(part.group(2)) == 0) {
        return Optional.empty();
      }
      millis += Double.parseDouble(part.group(1)) * millisOf(part.group(2));
    }
    return Optional.of(Duration.ofMillis(Math.round(millis)));
  }

  private static long millisOf(String unit) {
    return switch (unit) {
      case "ms", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1_000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      case "w", "week", "weeks" -> 604_800_000;
      default -> 0;
    };
  }
}
