package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.ColumnBatch;
import io.icefold.columns.KeyEncoder;
import io.icefold.columns.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Merges sorted streams, a column at a time. Every stream's last column numbers its rows. */
final class Merge implements AutoCloseable {
  /** A stream was not in the order that it claimed. */
  static final class UnsortedInputException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Learns the order in which rows come out. */
  @FunctionalInterface
  interface Origins {
    /** The next output row is the one that carried this number, with its stream's base added. */
    void next(long origin);
  }

  private static final class Cursor {
    final int number;
    final RowSource source;
    final long base;
    Keys keys;
    Keys earlierKeys;
    int row;
    long prefix;
    int rowBytes;

    Cursor(int number, RowSource source, long base, KeyEncoder order) {
      this.number = number;
      this.source = source;
      this.base = base;
      this.keys = order.newKeys();
      this.earlierKeys = order.newKeys();
    }
  }

  private final KeyEncoder order;
  private final int originColumn;
  private final ColumnBatch out;
  private final List<Cursor> cursors = new ArrayList<>();
  private final int[] pickedSource = new int[ColumnBatch.FULL_ROWS];
  private final int[] pickedRow = new int[ColumnBatch.FULL_ROWS];
  private @Nullable ColumnBatch[] batches = new ColumnBatch[0];
  private Cursor[] heap = new Cursor[0];
  private int heapSize;

  Merge(Schema schema, KeyEncoder order) {
    this.order = order;
    this.originColumn = schema.columns().size();
    this.out = new ColumnBatch(schema);
  }

  /** Adds a stream, which this then closes. */
  void add(RowSource source, long base) {
    cursors.add(new Cursor(cursors.size(), source, base, order));
  }

  void drain(Consumer<ColumnBatch> sink, Origins origins) {
    batches = new ColumnBatch[cursors.size()];
    heap = new Cursor[cursors.size()];
    for (Cursor cursor : cursors) {
      if (refill(cursor)) {
        heap[heapSize++] = cursor;
      }
    }
    for (int parent = heapSize / 2 - 1; parent >= 0; parent--) {
      siftDown(parent);
    }
    while (heapSize > 0) {
      int count = pick();
      out.addPicked(batches, pickedSource, pickedRow, count);
      for (int i = 0; i < count; i++) {
        long number =
            requireNonNull(batches[pickedSource[i]]).vector(originColumn).getLong(pickedRow[i]);
        origins.next(cursors.get(pickedSource[i]).base + number);
      }
      Cursor top = heap[0];
      if (top.row == top.keys.size()) {
        if (!refill(top)) {
          heap[0] = heap[--heapSize];
        }
        siftDown(0);
      }
      if (heapSize == 0
          || out.size() == ColumnBatch.FULL_ROWS
          || out.bytes() >= ColumnBatch.FULL_BYTES) {
        sink.accept(out);
        out.clear();
      }
    }
  }

  /** Picks rows until the output is full or the top stream's batch, which they point into, ends. */
  private int pick() {
    int room = ColumnBatch.FULL_ROWS - out.size();
    int count = 0;
    for (long bytes = 0; count < room && bytes < ColumnBatch.FULL_BYTES; ) {
      Cursor top = heap[0];
      pickedSource[count] = top.number;
      pickedRow[count++] = top.row++;
      bytes += top.rowBytes;
      if (top.row == top.keys.size()) {
        break;
      }
      top.prefix = top.keys.prefix(top.row);
      siftDown(0);
    }
    return count;
  }

  private boolean refill(Cursor cursor) {
    ColumnBatch batch = cursor.source.next();
    batches[cursor.number] = batch;
    if (batch == null) {
      cursor.source.close();
      return false;
    }
    Keys earlier = cursor.keys;
    cursor.keys = cursor.earlierKeys;
    cursor.earlierKeys = earlier;
    cursor.keys.clear();
    order.encode(batch, cursor.keys);
    if (!cursor.keys.isSorted()
        || (earlier.size() > 0 && earlier.compare(earlier.size() - 1, cursor.keys, 0) > 0)) {
      throw new UnsortedInputException();
    }
    cursor.row = 0;
    cursor.prefix = cursor.keys.prefix(0);
    cursor.rowBytes = (int) (batch.bytes() / batch.size());
    return true;
  }

  private void siftDown(int start) {
    Cursor sinking = heap[start];
    int at = start;
    for (int child = 2 * at + 1; child < heapSize; child = 2 * at + 1) {
      if (child + 1 < heapSize && isLess(heap[child + 1], heap[child])) {
        child++;
      }
      if (!isLess(heap[child], sinking)) {
        break;
      }
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = sinking;
  }

  private static boolean isLess(Cursor a, Cursor b) {
    return a.prefix != b.prefix ? a.prefix < b.prefix : a.keys.compare(a.row, b.keys, b.row) < 0;
  }

  @Override
  public void close() {
    cursors.forEach(cursor -> cursor.source.close());
  }
}
