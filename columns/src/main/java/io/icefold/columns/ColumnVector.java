package io.icefold.columns;

import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** One column of a batch. See {@link Values} for the form of its values. */
public final class ColumnVector {
  private final Type type;
  final boolean isLong;

  /** For each row its long, or its slice of {@link #data}; zero for a null. */
  long[] slots = {};

  /** All false from {@link #size} on, and everywhere unless {@link #mayHaveNulls}. */
  boolean[] nulls = {};

  boolean mayHaveNulls;
  int size;

  private final ByteBuilder heap = new ByteBuilder();
  private boolean borrowed;

  public ColumnVector(Type type) {
    this.type = type;
    this.isLong = Values.isLong(type);
  }

  public Type type() {
    return type;
  }

  public boolean isNull(int row) {
    return nulls[row];
  }

  public long getLong(int row) {
    return slots[row];
  }

  /** The row's internal value, which stays valid when the vector is reused. */
  public @Nullable Object get(int row) {
    if (nulls[row]) {
      return null;
    }
    long slot = slots[row];
    return isLong
        ? Values.fromLong(type, slot)
        : Values.fromBytes(type, data(), Bytes.offset(slot), Bytes.length(slot));
  }

  /** Whether two rows hold the same bits. Takes no time for values from one dictionary entry. */
  public boolean same(int row, int otherRow) {
    long slot = slots[row];
    long other = slots[otherRow];
    if (nulls[row] != nulls[otherRow] || slot == other || isLong) {
      return nulls[row] == nulls[otherRow] && slot == other;
    }
    int at = Bytes.offset(slot);
    int otherAt = Bytes.offset(other);
    return Arrays.equals(
        data(), at, at + Bytes.length(slot), data(), otherAt, otherAt + Bytes.length(other));
  }

  public void addNull() {
    addLong(0);
    nulls[size - 1] = true;
    mayHaveNulls = true;
  }

  public void addLong(long value) {
    reserve(1)[size++] = value;
  }

  public void addBytes(byte[] bytes, int offset, int length) {
    addLong(heap.add(bytes, offset, length));
  }

  public void add(@Nullable Object internal) {
    if (internal == null) {
      addNull();
    } else if (isLong) {
      addLong(Values.toLong(type, internal));
    } else {
      byte[] bytes = Values.toBytes(type, internal);
      addBytes(bytes, 0, bytes.length);
    }
  }

  /** Adds one value many times. It is stored once, and a Parquet sink looks at it once. */
  public void addRepeated(@Nullable Object internal, int count) {
    if (count > 0) {
      reserve(count);
      add(internal);
      int end = size + count - 1;
      Arrays.fill(slots, size, end, slots[size - 1]);
      Arrays.fill(nulls, size, end, internal == null);
      size = end;
    }
  }

  byte[] data() {
    return heap.array;
  }

  /** Makes room for {@code more} rows, and returns the slots. */
  long[] reserve(int more) {
    if (more > slots.length - size) {
      slots = Arrays.copyOf(slots, Bytes.grown(slots.length, (long) size + more));
      nulls = Arrays.copyOf(nulls, slots.length);
    }
    return slots;
  }

  /** Lets all slots point into somebody else's bytes, which saves a copy. */
  void borrow(byte[] bytes) {
    heap.array = bytes;
    // Counted as full, so that adding a value copies it and never writes into it.
    heap.size = bytes.length;
    borrowed = true;
  }

  void clear() {
    if (mayHaveNulls) {
      Arrays.fill(nulls, 0, size, false);
    }
    if (borrowed) {
      heap.array = Bytes.EMPTY;
    }
    mayHaveNulls = false;
    borrowed = false;
    heap.clear();
    size = 0;
  }

  long bytes() {
    return (long) size * Long.BYTES + (borrowed ? valueBytes(0, size) : heap.size);
  }

  /** The total length of the byte values of some rows. */
  long valueBytes(int from, int to) {
    long total = 0;
    for (int row = from; row < to && !isLong; row++) {
      total += Bytes.length(slots[row]);
    }
    return total;
  }

  void addRange(ColumnVector from, int start, int count) {
    long[] into = reserve(count);
    if (isLong) {
      System.arraycopy(from.slots, start, into, size, count);
    } else {
      byte[] bytes = from.data();
      for (int i = 0; i < count; i++) {
        into[size + i] = store(bytes, from.slots[start + i]);
      }
    }
    if (from.mayHaveNulls) {
      System.arraycopy(from.nulls, start, nulls, size, count);
      mayHaveNulls = true;
    }
    size += count;
  }

  void addPicked(ColumnVector[] sources, int[] source, int[] row, int count) {
    long[] into = reserve(count);
    int start = size;
    boolean anyNull = false;
    for (int i = 0; i < count; i++) {
      ColumnVector from = sources[source[i]];
      long slot = from.slots[row[i]];
      into[start + i] = isLong ? slot : store(from.data(), slot);
      if (from.mayHaveNulls) {
        nulls[start + i] = from.nulls[row[i]];
        anyNull = true;
      }
    }
    mayHaveNulls |= anyNull;
    size += count;
  }

  /** Copies a slice into this vector's own bytes, and returns the slot that names the copy. */
  long store(byte[] bytes, long slice) {
    int length = Bytes.length(slice);
    return length == 0 ? 0 : heap.add(bytes, Bytes.offset(slice), length);
  }

  /** Keeps only the first {@code count} of the given rows, which ascend. */
  void keep(int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      slots[i] = slots[rows[i]];
    }
    if (mayHaveNulls) {
      for (int i = 0; i < count; i++) {
        nulls[i] = nulls[rows[i]];
      }
      Arrays.fill(nulls, count, size, false);
    }
    size = count;
  }
}
