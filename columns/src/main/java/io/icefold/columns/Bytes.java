package io.icefold.columns;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Numbers in byte arrays, little-endian unless named otherwise, and slices packed in a long. */
final class Bytes {
  static final byte[] EMPTY = {};

  private static final int SHORT_COPY = 32;
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  static int getInt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long getLong(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  static void putInt(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }

  static void putLong(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value);
  }

  static long slice(int offset, int length) {
    return (long) offset << 32 | length;
  }

  static int offset(long slice) {
    return (int) (slice >>> 32);
  }

  static int length(long slice) {
    return (int) slice;
  }

  /** The first 8 of {@code length} bytes, padded with zeros. A negative length counts as none. */
  static long word(byte[] bytes, int at, int length) {
    if (at <= bytes.length - Long.BYTES) {
      long partial = (1L << (length * 8)) - 1;
      return getLong(bytes, at) & (partial | (7 - length) >> 31) & ~(length >> 31);
    }
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (bytes[at + i] & 0xffL) << (i * 8);
    }
    return word;
  }

  /** The first 8 bytes as a number whose signed order is their unsigned order. */
  static long prefix(byte[] bytes, int at, int length) {
    return Long.reverseBytes(word(bytes, at, length)) ^ Long.MIN_VALUE;
  }

  /**
   * Copies to the end of what {@code into} holds, and may spoil the bytes after that. Short values
   * are copied at one fixed length, which spares a mispredicted branch for each.
   */
  static void append(byte[] from, int offset, int length, byte[] into, int at) {
    int room = Math.min(from.length - offset, into.length - at);
    System.arraycopy(from, offset, into, at, room < SHORT_COPY ? length : atLeastShort(length));
  }

  private static int atLeastShort(int length) {
    int excess = length - SHORT_COPY;
    return SHORT_COPY + (excess & ~(excess >> 31));
  }

  static long hash(byte[] bytes, int at, int length) {
    if (length <= Long.BYTES) {
      return mix(word(bytes, at, length) + length * 0x9e3779b97f4a7c15L);
    }
    long hash = length;
    int last = at + length - Long.BYTES;
    for (int i = at; i < last; i += Long.BYTES) {
      hash = (hash ^ getLong(bytes, i)) * 0x9e3779b97f4a7c15L;
      hash ^= hash >>> 29;
    }
    return mix(hash ^ getLong(bytes, last));
  }

  /** SplitMix64's finalizer: a bijection in which every input bit moves every output bit. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  /** A capacity of at least {@code needed} that keeps repeated growth linear. */
  static int grown(int capacity, long needed) {
    return Math.toIntExact(Math.max(needed, Math.min(2L * capacity + 16, Integer.MAX_VALUE - 8)));
  }
}
