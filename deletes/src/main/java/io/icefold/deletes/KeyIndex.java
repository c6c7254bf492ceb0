package io.icefold.deletes;

import io.icefold.columns.KeyView;
import io.icefold.columns.Keys;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** One data file's keys in order, with their rows' positions, behind a Bloom filter. */
final class KeyIndex implements AutoCloseable {
  private static final int KEYS_PER_FILTER_WORD = 4;

  /** From this many rows per sought key on, asking the filter is cheaper than searching. */
  private static final int SPARSE = 2;

  private final Scratch memory;
  private final KeyView keys;
  private final LongBuffer filter;
  private final @Nullable IntBuffer positions;
  private boolean closed;

  /** Takes the keys in the file's row order. */
  KeyIndex(Keys inFileOrder) {
    int count = inFileOrder.size();
    int[] order = inFileOrder.isSorted() ? null : inFileOrder.sortedOrder();
    Keys sorted = order == null ? inFileOrder : inFileOrder.select(order, 0, count);
    long[] words = new long[count / KEYS_PER_FILTER_WORD + 1];
    for (int i = 0; i < count; i++) {
      long hash = sorted.hash(i);
      words[word(hash, words.length)] |= bits(hash);
    }
    int filterBytes = words.length * Long.BYTES;
    int positionBytes = order == null ? 0 : count * Integer.BYTES;
    int keyBytes = Math.toIntExact(sorted.serializedBytes());
    memory = Scratch.allocate((long) filterBytes + keyBytes + positionBytes);
    filter = slice(0, filterBytes).asLongBuffer().put(words);
    sorted.writeTo(slice(filterBytes, keyBytes));
    keys = Keys.view(slice(filterBytes, keyBytes));
    positions =
        order == null
            ? null
            : slice(filterBytes + keyBytes, positionBytes).asIntBuffer().put(order);
  }

  private ByteBuffer slice(int offset, int length) {
    return memory.buffer().slice(offset, length).order(ByteOrder.nativeOrder());
  }

  private static int word(long hash, int words) {
    return (int) (((hash >>> 32) * words) >>> 32);
  }

  private static long bits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
  }

  /**
   * Reports every row whose key is among {@code sought[from..to)}, which are in order.
   *
   * @return false, having reported nothing, when the index has been closed
   */
  synchronized boolean find(Keys sought, int from, int to, KeyLocator.Hits hits) {
    if (closed) {
      return false;
    }
    int rows = keys.size();
    boolean filtered = rows / SPARSE >= to - from;
    int row = 0;
    int key = from;
    while (key < to && row < rows) {
      if (filtered && !mayHold(sought.hash(key))) {
        key++;
        continue;
      }
      row = firstRowNotBelow(sought, key, row);
      int equal = row;
      for (; equal < rows && keys.compare(equal, sought, key) == 0; equal++) {
        hits.found(key, positions == null ? equal : positions.get(equal));
      }
      key =
          equal > row || filtered || row == rows
              ? key + 1
              : firstKeyNotBelow(row, sought, key + 1, to);
    }
    return true;
  }

  private boolean mayHold(long hash) {
    long bits = bits(hash);
    return (filter.get(word(hash, filter.capacity())) & bits) == bits;
  }

  // Both searches gallop, so a lookup costs the smaller side times the logarithm of the gaps.
  private int firstRowNotBelow(Keys sought, int key, int start) {
    int low = start;
    int high = start;
    int end = keys.size();
    for (int step = 1; high < end && keys.compare(high, sought, key) < 0; step *= 2) {
      low = high + 1;
      high = Math.min(end, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (keys.compare(middle, sought, key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int firstKeyNotBelow(int row, Keys sought, int start, int end) {
    int low = start;
    for (int step = 1; step > 0 && low < end; ) {
      int probe = low + step - 1;
      if (probe < end && keys.compare(row, sought, probe) > 0) {
        low = probe + 1;
        step *= 2;
      } else {
        step /= 4;
      }
    }
    return low;
  }

  long bytes() {
    return memory.buffer().capacity();
  }

  boolean isOnHeap() {
    return memory.isOnHeap();
  }

  @Override
  public synchronized void close() {
    closed = true;
    memory.close();
  }
}
