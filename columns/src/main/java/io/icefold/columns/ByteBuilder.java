package io.icefold.columns;

import java.util.Arrays;

/**
 * A growing byte array. Its fields are open, so that tight loops can reserve once and then fill.
 */
final class ByteBuilder {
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
    System.arraycopy(bytes, offset, reserve(length), at, length);
    size = at + length;
    return Bytes.slice(at, length);
  }

  byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
