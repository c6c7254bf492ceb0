package io.icefold.ingest.decode;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Bytes that a scanner expects, ready to be compared a word at a time. */
final class Literal {
  /** Matches nothing. */
  static final Literal NEVER = new Literal(new byte[] {(byte) 0xff}, 0, 1);

  final int length;
  private final byte[] padded;
  private final long first;
  private final long firstMask;
  private final long second;
  private final long secondMask;

  Literal(byte[] bytes, int from, int to) {
    length = to - from;
    padded = new byte[length + Cursor.SLACK];
    System.arraycopy(bytes, from, padded, 0, length);
    first = Words.at(padded, 0);
    second = Words.at(padded, Long.BYTES);
    firstMask = mask(length);
    secondMask = mask(length - Long.BYTES);
  }

  static Literal of(String ascii) {
    return new Literal(ascii.getBytes(StandardCharsets.US_ASCII), 0, ascii.length());
  }

  private static long mask(int bytes) {
    return bytes <= 0 ? 0 : bytes >= Long.BYTES ? -1 : (1L << (8 * bytes)) - 1;
  }

  /** Moves the cursor past these bytes if they are next. */
  boolean take(Cursor in) {
    byte[] bytes = in.bytes;
    int at = in.position;
    if (length > in.end - at
        || (Words.at(bytes, at) & firstMask) != first
        || (Words.at(bytes, at + Long.BYTES) & secondMask) != second
        || (length > Cursor.SLACK && !restMatches(bytes, at))) {
      return false;
    }
    in.position = at + length;
    return true;
  }

  private boolean restMatches(byte[] bytes, int at) {
    return Arrays.equals(bytes, at + Cursor.SLACK, at + length, padded, Cursor.SLACK, length);
  }
}
