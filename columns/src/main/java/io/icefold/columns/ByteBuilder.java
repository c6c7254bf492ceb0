package io.icefold.columns;

import java.util.Arrays;

/**
 * A growing byte array. Its fields are open, so that tight loops can reserve once and then fill.
 */
final class ByteBuilder {
  private static final int ALWAYS_KEPT_BYTES = 64 << 10;

  byte[] array = Bytes.EMPTY;
  int size;

  /** Makes room for {@code more} bytes after {@link #size}, and returns the array. */
  byte[] reserve(long more) {
    if (more > array.length - size) {
      array = Arrays.copyOf(array, Bytes.grown(array.length, size + more));
    }
    return array;
  }

  void addByte(int value) {
    reserve(1)[size++] = (byte) value;
  }

  void addInt(int value) {
    Bytes.putInt(reserve(Integer.BYTES), size, value);
    size += Integer.BYTES;
  }

  void addLong(long value) {
    Bytes.putLong(reserve(Long.BYTES), size, value);
    size += Long.BYTES;
  }

  /** Returns the slice at which the copy lies. */
  long add(byte[] bytes, int offset, int length) {
    int at = size;
    Bytes.append(bytes, offset, length, reserve(length), at);
    size = at + length;
    return Bytes.slice(at, length);
  }

  /** Starts again. Lets go of an array that a rare large value left mostly unused. */
  void clear() {
    if (array.length > ALWAYS_KEPT_BYTES && size < array.length / 8) {
      array = Bytes.EMPTY;
    }
    size = 0;
  }

  byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
