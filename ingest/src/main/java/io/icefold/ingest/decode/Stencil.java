package io.icefold.ingest.decode;

import io.icefold.ingest.decode.JsonObjects.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The rest of an envelope after its rows, as it was in an earlier record. From one record to the
 * next little changes there but digits, so one pass without branches checks the whole of it, and
 * the few values that are needed lie at known places.
 */
final class Stencil {
  private static final int MAX_BYTES = 2_048;

  /** Drawing costs more than a match saves, so not every miss leads to it. */
  private static final int MISSES_PER_DRAWING = 8;

  // A byte matches when its exclusive or with the drawn one, plus its tolerance, stays below 128.
  private static final byte SAME = 0x7f;
  private static final byte ANY_DIGIT = 0x7f - 9;
  private static final byte ANY_ASCII = 0;

  /** A time in microseconds makes the one in milliseconds needless. */
  private static final Map<ValueSink, ValueSink> COARSER =
      Map.of(
          Fact.SOURCE_MICROS.sink,
          Fact.SOURCE_MILLIS.sink,
          Fact.SEEN_MICROS.sink,
          Fact.SEEN_MILLIS.sink);

  private static final int MAX_TIME_DIGITS = 18;

  /** A value that must be read, counted from the stencil's start. */
  record Hole(Member field, int offset) {}

  private final List<Hole> holes = new ArrayList<>();
  private byte[] drawn = new byte[0];
  private byte[] tolerances = new byte[0];
  private int length = -1;
  private int misses;

  /** Where the drawing starts in its record; negative when none is being made. */
  private int origin = -1;

  /** Whether the cursor's remaining bytes match. If not, they may become the next drawing. */
  boolean matches(JsonCursor in) {
    if (in.end - in.position == length && differences(in.bytes, in.position) == 0) {
      return true;
    }
    if (misses++ % MISSES_PER_DRAWING == 0) {
      startDrawing(in);
    }
    return false;
  }

  List<Hole> holes() {
    return holes;
  }

  private long differences(byte[] bytes, int start) {
    int last = length - Long.BYTES;
    long differences = difference(bytes, start, last);
    for (int at = 0; at < last; at += Long.BYTES) {
      differences |= difference(bytes, start, at);
    }
    return differences & Words.TOPS;
  }

  private long difference(byte[] bytes, int start, int at) {
    long changed = Words.at(bytes, start + at) ^ Words.at(drawn, at);
    return changed | (changed + Words.at(tolerances, at));
  }

  private void startDrawing(JsonCursor in) {
    int size = in.end - in.position;
    if (size >= Long.BYTES && size <= MAX_BYTES) {
      length = -1;
      origin = in.position;
      holes.clear();
      drawn = Arrays.copyOfRange(in.bytes, origin, in.end);
      tolerances = new byte[size];
      Arrays.fill(tolerances, SAME);
    }
  }

  boolean isDrawing() {
    return origin >= 0;
  }

  /** Takes note of a value that the scanner has just checked. */
  void draw(Member field, int valueStart, int valueEnd) {
    int start = valueStart - origin;
    int end = valueEnd - origin;
    if (field.sink != null) {
      holes.add(new Hole(field, start));
    }
    if (field.sink != null
        && end - start <= MAX_TIME_DIGITS
        && IntStream.range(start, end).allMatch(this::isDigit)) {
      ValueSink coarser = COARSER.get(field.sink);
      holes.removeIf(hole -> hole.field.sink == coarser);
    }
    if (field.sink == Fact.OP.sink && end - start == "\"c\"".length()) {
      tolerances[start + 1] = ANY_ASCII;
    } else if (drawn[start] == '"' && !hasUnicodeEscape(start, end)) {
      freeDigits(start, end);
    } else if (isDigit(start)) {
      // The first digit stays, since it must not become a leading zero.
      freeDigits(end - start == 1 ? start : start + 1, end);
    }
  }

  private boolean hasUnicodeEscape(int start, int end) {
    return IntStream.range(start + 1, end).anyMatch(i -> drawn[i - 1] == '\\' && drawn[i] == 'u');
  }

  private void freeDigits(int start, int end) {
    for (int i = start; i < end; i++) {
      if (isDigit(i)) {
        drawn[i] = '0';
        tolerances[i] = ANY_DIGIT;
      }
    }
  }

  private boolean isDigit(int at) {
    return drawn[at] >= '0' && drawn[at] <= '9';
  }

  /** Call once the record has been read to its end. */
  void finishDrawing() {
    length = drawn.length;
    origin = -1;
  }

  /** Drops the drawing of a record that was declined. */
  void abandonDrawing() {
    origin = -1;
  }
}
