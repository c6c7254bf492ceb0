package io.icefold.columns;

import java.util.Map;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/** The source of one projected column of a Parquet file. Rows are named by position in the file. */
interface ColumnReader {
  /** A row group's place in the file, and its fetched chunks. */
  record RowGroup(long firstRow, long rows, Map<ColumnPath, ChunkPages> chunks) {}

  default void start(RowGroup rowGroup) {}

  /** Moves forward to a row, and returns how many can be read from there at once: at least one. */
  default int seek(long row) {
    return ColumnBatch.FULL_ROWS;
  }

  /** Fills an empty vector, starting at the row last sought. It is valid until the next seek. */
  void read(long row, int count, ColumnVector into);

  /** The same value for every row. */
  static ColumnReader constant(@Nullable Object value) {
    return (row, count, into) -> into.addRepeated(value, count);
  }

  /** A column of longs whose nulls become {@code base + step * position}. */
  record Inherited(ColumnReader stored, long base, long step) implements ColumnReader {
    @Override
    public void start(RowGroup rowGroup) {
      stored.start(rowGroup);
    }

    @Override
    public int seek(long row) {
      return stored.seek(row);
    }

    @Override
    public void read(long row, int count, ColumnVector into) {
      stored.read(row, count, into);
      for (int i = 0; i < count; i++) {
        if (into.nulls[i]) {
          into.slots[i] = base + step * (row + i);
          into.nulls[i] = false;
        }
      }
      into.mayHaveNulls = false;
    }
  }
}
