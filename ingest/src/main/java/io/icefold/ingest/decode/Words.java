package io.icefold.ingest.decode;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at text eight bytes at a time. A mask has the top bit set in each byte that it marks. */
final class Words {
  static final long ONES = 0x0101010101010101L;
  static final long TOPS = 0x8080808080808080L;
  private static final long LOWS = ~TOPS;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static long at(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  static long equalTo(long word, char ascii) {
    long difference = word ^ (ONES * ascii);
    return ~(((difference & LOWS) + LOWS) | difference) & TOPS;
  }

  /** Marks the first quote, backslash or byte that is not printable ASCII, and any after it. */
  static long firstNotPlain(long word) {
    long quotes = (word ^ ONES * '"') - ONES;
    long backslashes = (word ^ ONES * '\\') - ONES;
    return (quotes | backslashes | (word - ONES * ' ') | word) & TOPS;
  }

  /** Marks {@code [ \ ]} and {@code { | }}, which are neighbours that differ in one bit. */
  static long bracketsAndBars(long word) {
    long folded = (word & LOWS) | ONES * 0x20;
    return (folded + ONES * (0x80 - '{')) & ~((folded + ONES * (0x7f - '}')) | word) & TOPS;
  }

  /** Marks the first byte that is not a digit, and any bytes after it. */
  static long firstNonDigit(long word) {
    return ((word + ONES * (0x7f - '9')) | (word - ONES * '0')) & TOPS;
  }

  /** The index of the first marked byte; 8 for none. */
  static int first(long mask) {
    return Long.numberOfTrailingZeros(mask) >>> 3;
  }

  /** The number that the first one to eight bytes spell. */
  static long digits(long word, int count) {
    long lanes = (word & ONES * 0x0f) << (Long.SIZE - 8 * count);
    lanes = (lanes * (10 << 8 | 1)) >>> 8 & 0x00ff00ff00ff00ffL;
    lanes = (lanes * (100 << 16 | 1)) >>> 16 & 0x0000ffff0000ffffL;
    return (lanes * (10_000L << 32 | 1)) >>> 32;
  }

  /** The low seven bits of each byte, packed with the first byte's lowest. */
  static long septets(long word) {
    long lanes = (word & 0x007f007f007f007fL) | (word & 0x7f007f007f007f00L) >>> 1;
    lanes = (lanes & 0x00003fff00003fffL) | (lanes & 0x3fff00003fff0000L) >>> 2;
    return (lanes & 0x0fffffffL) | (lanes >>> 32) << 28;
  }

  /** The end of the UTF-8 sequence that starts with a byte above ASCII; negative if malformed. */
  static int endOfSequence(byte[] bytes, int start, int end) {
    int lead = bytes[start] & 0xff;
    int length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || start + length > end) {
      return -1;
    }
    int codePoint = lead & (0xff >> (length + 1));
    for (int i = start + 1; i < start + length; i++) {
      if ((bytes[i] & 0xc0) != 0x80) {
        return -1;
      }
      codePoint = codePoint << 6 | (bytes[i] & 0x3f);
    }
    boolean valid =
        length == 4
            ? Character.isSupplementaryCodePoint(codePoint)
            : length == 2 || (codePoint >= 0x800 && !Character.isSurrogate((char) codePoint));
    return valid ? start + length : -1;
  }
}
