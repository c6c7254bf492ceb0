package io.icefold.ingest.decode;

import io.icefold.schemas.Temporals;
import java.time.DateTimeException;
import java.time.LocalDate;

/** Reads dates, times and timestamps in ISO 8601 without allocating. */
final class IsoText {
  private static final int MAX_YEAR_DIGITS = 9;
  private static final int MAX_OFFSET_HOURS = 18;

  /** Since the epoch or since midnight, as written: the offset is not applied. */
  long seconds;

  int nanos;
  boolean hasOffset;
  int offsetSeconds;

  private byte[] text = new byte[0];
  private int at;
  private int end;
  private boolean valid;

  /** False when the text is not of that kind. A timestamp may leave out its time. */
  boolean parse(byte[] bytes, int offset, int length, boolean timeOnly) {
    text = bytes;
    at = offset;
    end = offset + length;
    valid = true;
    nanos = 0;
    seconds = timeOnly ? 0 : days() * Temporals.SECONDS_PER_DAY;
    if (timeOnly || take('T') || take(' ')) {
      seconds += time();
    }
    zone();
    return valid && at == end;
  }

  private long days() {
    boolean negative = !take('+') && take('-');
    int start = at;
    int year = 0;
    while (hasDigit() && at - start < MAX_YEAR_DIGITS) {
      year = year * 10 + text[at++] - '0';
    }
    valid &= at - start >= 4 && take('-');
    int month = twoDigits(12);
    valid &= take('-');
    int day = twoDigits(31);
    try {
      return valid ? LocalDate.of(negative ? -year : year, month, day).toEpochDay() : 0;
    } catch (DateTimeException noSuchDay) {
      valid = false;
      return 0;
    }
  }

  private int time() {
    int time = twoDigits(24) * 3_600;
    valid &= take(':');
    time += twoDigits(59) * 60;
    if (take(':')) {
      time += twoDigits(59);
      if (take('.')) {
        valid &= hasDigit();
        for (int unit = 100_000_000; unit > 0 && hasDigit(); unit /= 10) {
          nanos += (text[at++] - '0') * unit;
        }
      }
    }
    valid &= time + Integer.signum(nanos) <= Temporals.SECONDS_PER_DAY;
    return time;
  }

  private void zone() {
    offsetSeconds = 0;
    hasOffset = at < end;
    if (!hasOffset || take('Z')) {
      return;
    }
    boolean negative = take('-');
    valid &= negative || take('+');
    int size = twoDigits(MAX_OFFSET_HOURS) * 3_600;
    for (int unit = 60; unit > 0 && (take(':') || hasDigit()); unit /= 60) {
      size += twoDigits(59) * unit;
    }
    offsetSeconds = negative ? -size : size;
  }

  private int twoDigits(int max) {
    int value = 0;
    for (int i = 0; i < 2; i++) {
      if (hasDigit()) {
        value = value * 10 + text[at++] - '0';
      } else {
        valid = false;
      }
    }
    valid &= value <= max;
    return value;
  }

  private boolean hasDigit() {
    return at < end && text[at] >= '0' && text[at] <= '9';
  }

  private boolean take(char expected) {
    if (at < end && text[at] == expected) {
      at++;
      return true;
    }
    return false;
  }
}
