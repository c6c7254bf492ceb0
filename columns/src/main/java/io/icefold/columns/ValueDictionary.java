package io.icefold.columns;

import java.util.Arrays;

/** The distinct values of a column chunk, numbered in the order that they came. */
final class ValueDictionary {
  /** From this length on, trying the previous value first costs less than hashing. */
  private static final int LONG_VALUE = 48;

  /** Each entry's long, or its slice of {@link #data}. */
  long[] entries = new long[16];

  final ByteBuilder data = new ByteBuilder();
  int size;

  /** Open addressing: an entry's hash above its number plus one, or zero. At most half full. */
  private long[] table = new long[64];

  long heapBytes() {
    return (long) (entries.length + table.length) * Long.BYTES + data.array.length;
  }

  void encodeLongs(long[] values, int count, int[] ids, int at) {
    for (int i = 0; i < count; i++) {
      long value = values[i];
      int hash = (int) ((value * 0x9e3779b97f4a7c15L) >>> 32);
      int index = home(hash);
      long cell;
      while ((cell = table[index]) != 0 && entries[(int) cell - 1] != value) {
        index = (index + 1) & (table.length - 1);
      }
      ids[at + i] = cell != 0 ? (int) cell - 1 : add(index, hash, value);
    }
  }

  void encodeBytes(long[] slices, int count, byte[] bytes, int[] ids, int at) {
    int id = 0;
    for (int i = 0; i < count; i++) {
      int offset = Bytes.offset(slices[i]);
      int length = Bytes.length(slices[i]);
      boolean repeats =
          length >= LONG_VALUE
              && i > 0
              && (slices[i] == slices[i - 1] || holds(id, bytes, offset, length));
      if (!repeats) {
        id = idOf(bytes, offset, length);
      }
      ids[at + i] = id;
    }
  }

  private int idOf(byte[] bytes, int offset, int length) {
    long low = Bytes.word(bytes, offset, length);
    long high = Bytes.word(bytes, offset + Long.BYTES, length - Long.BYTES);
    boolean isShort = length <= 2 * Long.BYTES;
    int hash =
        (int)
            (isShort
                ? Bytes.mix(low * 0x9e3779b97f4a7c15L + high)
                : Bytes.hash(bytes, offset, length));
    for (int index = home(hash); ; index = (index + 1) & (table.length - 1)) {
      long cell = table[index];
      if (cell == 0) {
        return add(index, hash, data.add(bytes, offset, length));
      }
      int id = (int) cell - 1;
      if ((int) (cell >>> 32) == hash
          && (isShort ? holdsShort(id, low, high, length) : holds(id, bytes, offset, length))) {
        return id;
      }
    }
  }

  /** Most repeated values are short, and two words compare without a loop or a call. */
  private boolean holdsShort(int id, long low, long high, int length) {
    int start = Bytes.offset(entries[id]);
    return Bytes.length(entries[id]) == length
        && Bytes.word(data.array, start, length) == low
        && Bytes.word(data.array, start + Long.BYTES, length - Long.BYTES) == high;
  }

  private boolean holds(int id, byte[] bytes, int offset, int length) {
    int start = Bytes.offset(entries[id]);
    return Arrays.equals(
        data.array, start, start + Bytes.length(entries[id]), bytes, offset, offset + length);
  }

  private int home(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * table.length) >>> 32);
  }

  private int add(int index, int hash, long entry) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, size * 2);
    }
    entries[size++] = entry;
    table[index] = (long) hash << 32 | size;
    if (size * 2 > table.length) {
      rehash();
    }
    return size - 1;
  }

  private void rehash() {
    long[] old = table;
    table = new long[old.length * 2];
    for (long cell : old) {
      if (cell != 0) {
        int index = home((int) (cell >>> 32));
        while (table[index] != 0) {
          index = (index + 1) & (table.length - 1);
        }
        table[index] = cell;
      }
    }
  }
}
