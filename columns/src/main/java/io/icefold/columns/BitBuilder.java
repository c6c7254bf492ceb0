package io.icefold.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing string of bits, least significant first, as Parquet packs them. */
final class BitBuilder {
  private long[] words = new long[1];
  private int size;

  void addOnes(int count) {
    reserve(count);
    int end = size + count;
    while (size < end) {
      int length = Math.min(end - size, Long.SIZE - (size & 63));
      words[size >>> 6] |= (-1L >>> -length) << size;
      size += length;
    }
  }

  /** Adds a one for each flag that is false. */
  void addNegated(boolean[] flags, int from, int to) {
    reserve(to - from);
    for (int i = from; i < to; i++, size++) {
      words[size >>> 6] |= (flags[i] ? 0L : 1L) << size;
    }
  }

  /** Adds values that are 0 or 1. */
  void add(long[] bits, int count) {
    reserve(count);
    for (int i = 0; i < count; i++, size++) {
      words[size >>> 6] |= bits[i] << size;
    }
  }

  /** Returns the bits, padded to a whole byte, and starts again. */
  byte[] take() {
    int used = (size + 63) / 64;
    ByteBuffer bytes = ByteBuffer.allocate(used * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(words, 0, used);
    byte[] taken = Arrays.copyOf(bytes.array(), (size + 7) / 8);
    Arrays.fill(words, 0, used, 0);
    size = 0;
    return taken;
  }

  private void reserve(int more) {
    int needed = (size + more + 63) / 64;
    if (needed > words.length) {
      words = Arrays.copyOf(words, Bytes.grown(words.length, needed));
    }
  }
}
