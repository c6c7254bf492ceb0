package io.icefold.app.console;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words and figures for people, the same in every locale. */
public final class Text {
  private Text() {}

  /** A constant as the configuration spells it. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** The count with its noun, as in "1 row" and "2,000 rows". */
  public static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String percent(double share) {
    return Math.round(share * 100) + "%";
  }

  public static String bytes(long bytes) {
    int unit = Math.max(0, 63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, unit), " KMGTPE".charAt(unit));
  }

  /** A length of time in its largest whole unit. */
  public static String roughly(Duration time) {
    long seconds = Math.max(0, time.toSeconds());
    if (seconds < 120) {
      return seconds + "s";
    }
    if (time.toMinutes() < 120) {
      return time.toMinutes() + "m";
    }
    return time.toHours() < 48 ? time.toHours() + "h" : time.toDays() + "d";
  }

  /**
   * Spells out control characters, so that a value can neither break a line nor steer a terminal.
   */
  public static String printable(String text) {
    StringBuilder printable = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> printable.append("\\n");
        case '\r' -> printable.append("\\r");
        case '\t' -> printable.append("\\t");
        default -> {
          if (Character.isISOControl(c)) {
            printable.append(String.format(Locale.ROOT, "\\x%02x", (int) c));
          } else {
            printable.append(c);
          }
        }
      }
    }
    return printable.toString();
  }

  /** The choice that is most like what was typed. */
  public static String nearest(String typed, Collection<String> choices) {
    return Collections.min(
        choices,
        Comparator.<String>comparingInt(choice -> distance(typed, choice))
            .thenComparingInt(choice -> Math.abs(choice.length() - typed.length())));
  }

  /** A sentence to append that names the nearest choice; empty when there is none. */
  public static String suggestion(Object typed, Collection<?> choices) {
    List<String> names = choices.stream().map(Object::toString).sorted().toList();
    return names.isEmpty() ? "" : " The nearest is " + nearest(typed.toString(), names) + ".";
  }

  /** Whether a slip of the hand explains how the text differs from one of the choices. */
  public static boolean isNearMiss(String typed, Collection<String> choices) {
    return distance(typed, nearest(typed, choices)) <= (typed.length() > 6 ? 2 : 1);
  }

  private static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance().apply(letters(left), letters(right));
  }

  private static String letters(String text) {
    return text.toLowerCase(Locale.ROOT).replaceAll("[._ -]", "");
  }
}
