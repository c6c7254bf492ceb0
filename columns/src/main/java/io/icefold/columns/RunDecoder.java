package io.icefold.columns;

import java.util.Arrays;

/** Reads Parquet's hybrid of repeated runs and bit-packed groups, a few values at a time. */
final class RunDecoder {
  private final byte[] bytes;
  private final int width;
  private int at;

  private int left;
  private boolean packed;
  private int repeated;
  private long bit;

  /** The array has at least 8 bytes after the encoded values, so that any load is in bounds. */
  RunDecoder(byte[] bytes, int at, int width) {
    this.bytes = bytes;
    this.at = at;
    this.width = width;
  }

  /** Skips the next values if they all lie in one run of ones, and says whether it did. */
  boolean skipOnes(int count) {
    startRun();
    boolean ones = !packed && repeated == 1 && left >= count;
    if (ones) {
      left -= count;
    }
    return ones;
  }

  void read(int[] into, int count) {
    int done = 0;
    while (done < count) {
      startRun();
      int length = Math.min(left, count - done);
      if (packed) {
        unpack(into, done, done + length);
      } else {
        Arrays.fill(into, done, done + length, repeated);
      }
      left -= length;
      done += length;
    }
  }

  private void unpack(int[] into, int from, int to) {
    long mask = (1L << width) - 1;
    long next = bit;
    for (int i = from; i < to; i++) {
      into[i] = (int) ((Bytes.getLong(bytes, (int) (next >>> 3)) >>> (next & 7)) & mask);
      next += width;
    }
    bit = next;
  }

  private void startRun() {
    while (left == 0) {
      int header = 0;
      int shift = 0;
      do {
        header |= (bytes[at] & 0x7f) << shift;
        shift += 7;
      } while (bytes[at++] < 0);
      packed = (header & 1) == 1;
      left = header >>> 1;
      if (packed) {
        bit = at * 8L;
        at += left * width;
        left = Math.multiplyExact(left, 8);
      } else {
        int length = (width + 7) / 8;
        repeated = (int) Bytes.word(bytes, at, length);
        at += length;
      }
    }
  }
}
