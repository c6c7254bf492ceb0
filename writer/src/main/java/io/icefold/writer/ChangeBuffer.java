package io.icefold.writer;

import io.icefold.columns.KeyEncoder;
import io.icefold.columns.RowBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.iceberg.Schema;

/** The changes of one batch, in arrival order. */
final class ChangeBuffer {
  /** The record that a row came from. */
  record Origin(int partition, long offset) {}

  private RowBuffer rows;
  private BitSet deletes = new BitSet();
  private final BitSet incomplete = new BitSet();
  private long[] offsets = {};
  private int[] partitions = {};
  private int incompleteCount;
  private int distinctRows;

  ChangeBuffer(Schema schema) {
    rows = new RowBuffer(schema);
  }

  RowBuffer rows() {
    return rows;
  }

  /** Keeps the open row. */
  void add(boolean delete) {
    int row = rows.end();
    if (delete) {
      deletes.set(row);
    }
  }

  /** Keeps the open row, which has gaps. */
  void addIncomplete(LogRecord record) {
    int row = rows.end();
    if (row >= offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * row + 1);
      partitions = Arrays.copyOf(partitions, offsets.length);
    }
    offsets[row] = record.offset();
    partitions[row] = record.partition();
    incomplete.set(row);
    incompleteCount++;
  }

  boolean isDelete(int row) {
    return deletes.get(row);
  }

  boolean isIncomplete(int row) {
    return incomplete.get(row);
  }

  int incompleteCount() {
    return incompleteCount;
  }

  /** Known for incomplete rows only. */
  Origin origin(int row) {
    return new Origin(partitions[row], offsets[row]);
  }

  /** The heap held now, and what sorting will need. */
  long bytes() {
    return rows.bytes() + 24L * rows.size() + 12L * offsets.length;
  }

  /**
   * Drops the changes that later ones supersede, which is much cheaper than writing them and
   * compacting them away. Does nothing where it last gained too little.
   */
  void squeeze(KeyEncoder key) {
    if (incompleteCount > 0 || rows.size() < distinctRows * 1.2) {
      return;
    }
    int[] last = LastChanges.of(key.encode(rows)).lastRows();
    distinctRows = last.length;
    if (last.length <= rows.size() * 0.8) {
      BitSet kept = new BitSet(rows.size());
      Arrays.stream(last).forEach(kept::set);
      int[] ascending = kept.stream().toArray();
      BitSet keptDeletes = new BitSet();
      for (int row = 0; row < ascending.length; row++) {
        keptDeletes.set(row, deletes.get(ascending[row]));
      }
      rows = rows.retain(ascending);
      deletes = keptDeletes;
    }
  }
}
