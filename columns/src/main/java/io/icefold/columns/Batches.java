package io.icefold.columns;

import java.io.Closeable;
import java.io.IOException;

/** The batches of one file, in one format. */
interface Batches extends Closeable {
  /** Fills the empty batch with at least one row, or returns false at the end. */
  boolean fill(ColumnBatch batch) throws IOException;
}
