package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;

/** Reads a column that is nested, or stored in an unusual form, through Iceberg's readers. */
final class GenericColumnReader implements ColumnReader {
  private final MessageType stored;
  private final ParquetValueReader<StructLike> reader;
  private long nextRow;
  private int batchRows;

  /** {@code stored} has the one column. */
  GenericColumnReader(NestedField field, MessageType stored, Map<Integer, ?> constants) {
    this.stored = stored;
    this.reader = InternalReader.create(new Schema(field), stored, constants);
  }

  @Override
  public void start(RowGroup rowGroup) {
    Function<ColumnDescriptor, ChunkPages> pages =
        leaf -> requireNonNull(rowGroup.chunks().get(ColumnPath.get(leaf.getPath())));
    long bytes =
        stored.getColumns().stream().map(pages).mapToLong(ChunkPages::uncompressedBytes).sum();
    long rowBytes = 1 + bytes / rowGroup.rows();
    batchRows = (int) Math.min(ColumnBatch.FULL_ROWS, 1 + ColumnBatch.FULL_BYTES / rowBytes);
    nextRow = rowGroup.firstRow();
    reader.setPageSource(
        new PageReadStore() {
          @Override
          public PageReader getPageReader(ColumnDescriptor leaf) {
            return pages.apply(leaf);
          }

          @Override
          public long getRowCount() {
            return rowGroup.rows();
          }
        });
  }

  @Override
  public int seek(long row) {
    for (; nextRow < row; nextRow++) {
      reader.read(null);
    }
    return batchRows;
  }

  @Override
  public void read(long row, int count, ColumnVector into) {
    for (int i = 0; i < count; i++) {
      into.add(reader.read(null).get(0, Object.class));
    }
    nextRow += count;
  }
}
