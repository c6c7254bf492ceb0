package io.icefold.columns;

import java.util.Arrays;

/** Writes Parquet's hybrid of repeated runs and bit-packed groups of 8 values. */
final class RunEncoder {
  /** As parquet-java writes them: the header then fits one byte. */
  private static final int MAX_PACKED_GROUPS = 63;

  private RunEncoder() {}

  static void encode(int[] values, int count, int width, ByteBuilder out) {
    int shortestRun = Math.max(8, 64 / width);
    int packedFrom = 0;
    int at = 0;
    while (at < count) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at >= shortestRun) {
        pack(values, packedFrom, at, width, out);
        repeat(values[at], end - at, width, out);
        packedFrom = end;
        at = end;
      } else {
        at += 8;
      }
    }
    pack(values, packedFrom, count, width, out);
  }

  static void repeat(int value, int count, int width, ByteBuilder out) {
    int header = count << 1;
    for (; header >>> 7 != 0; header >>>= 7) {
      out.addByte(header | 0x80);
    }
    out.addByte(header);
    for (int bit = 0; bit < width; bit += 8) {
      out.addByte(value >>> bit);
    }
  }

  /** Writes one-bit values that are packed already. */
  static void packedBits(byte[] bits, int length, ByteBuilder out) {
    for (int at = 0; at < length; at += MAX_PACKED_GROUPS) {
      int groups = Math.min(MAX_PACKED_GROUPS, length - at);
      out.addByte(groups << 1 | 1);
      out.add(bits, at, groups);
    }
  }

  private static void pack(int[] values, int from, int to, int width, ByteBuilder out) {
    for (int start = from; start < to; start += MAX_PACKED_GROUPS * 8) {
      int end = Math.min(to, start + MAX_PACKED_GROUPS * 8);
      int groups = (end - start + 7) / 8;
      out.addByte(groups << 1 | 1);
      byte[] bytes = out.reserve((long) groups * width + Long.BYTES);
      int at = out.size;
      long pending = 0;
      int pendingBits = 0;
      for (int i = start; i < end; i++) {
        pending |= (long) values[i] << pendingBits;
        pendingBits += width;
        Bytes.putLong(bytes, at, pending);
        at += pendingBits >>> 3;
        pending >>>= pendingBits & ~7;
        pendingBits &= 7;
      }
      out.size += groups * width;
      Arrays.fill(bytes, Math.min(out.size, at + (pendingBits + 7) / 8), out.size, (byte) 0);
    }
  }
}
