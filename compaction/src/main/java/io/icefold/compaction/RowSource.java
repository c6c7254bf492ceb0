package io.icefold.compaction;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.RowBuffer;
import org.jspecify.annotations.Nullable;

/** A stream of batches. */
interface RowSource extends AutoCloseable {
  /** Never empty, valid until the next call, and null at the end. */
  @Nullable ColumnBatch next();

  @Override
  void close();

  static RowSource of(BatchReader reader) {
    return new RowSource() {
      @Override
      public @Nullable ColumnBatch next() {
        return reader.next();
      }

      @Override
      public void close() {
        reader.close();
      }
    };
  }

  /** The given rows of a buffer, in the given order. */
  static RowSource of(RowBuffer rows, int[] order) {
    ColumnBatch batch = new ColumnBatch(rows.schema());
    return new RowSource() {
      private int done;

      @Override
      public @Nullable ColumnBatch next() {
        if (done == order.length) {
          return null;
        }
        rows.gather(order, done, rows.batchLength(order, done, order.length), batch);
        done += batch.size();
        return batch;
      }

      @Override
      public void close() {}
    };
  }
}
