package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes the columns that are nested or have a bloom filter, a value at a time through Iceberg's
 * writers, into the same row group as the flat ones.
 */
final class GenericColumnsWriter {
  /** parquet-java refuses less. */
  private static final int MIN_PAGE_BYTES = 64;

  private final List<Integer> columns;
  private final MessageType type;
  private final ParquetProperties properties;
  private final ParquetValueWriter<StructLike> writer;
  private final StructLike record;
  private @Nullable ColumnWriteStore store;

  GenericColumnsWriter(
      Schema schema, List<Integer> columns, ParquetSink.Options options, PageLimits limits) {
    Schema own = new Schema(columns.stream().map(schema.columns()::get).toList());
    this.columns = columns;
    this.type = ParquetSchemaUtil.convert(own, "table");
    this.writer = InternalWriter.createWriter(own, type);
    this.record = GenericRecord.create(own);
    ParquetProperties.Builder builder =
        ParquetProperties.builder()
            .withPageSize(Math.max(MIN_PAGE_BYTES, limits.pageBytes()))
            .withPageRowCountLimit(limits.pageRows())
            .withDictionaryPageSize(limits.dictionaryBytes())
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(100);
    for (ColumnDescriptor leaf : type.getColumns()) {
      String path = String.join(".", leaf.getPath());
      org.apache.parquet.schema.Type.ID id = leaf.getPrimitiveType().getId();
      BloomFilterSettings bloom = id == null ? null : options.bloomFilters().get(id.intValue());
      if (bloom != null) {
        bloom.applyTo(builder, path);
      }
      if (LogicalTypeAnnotation.uuidType()
          .equals(leaf.getPrimitiveType().getLogicalTypeAnnotation())) {
        // Nothing on this path can tell whether the bounds are safe: see UuidBounds.
        builder.withStatisticsEnabled(path, false);
      }
    }
    this.properties = builder.build();
  }

  void write(ColumnBatch batch, int from, int to, ColumnChunkPageWriteStore pages) {
    if (store == null) {
      store = properties.newColumnWriteStore(type, pages, pages);
      writer.setColumnStore(store);
    }
    for (int row = from; row < to; row++) {
      for (int i = 0; i < columns.size(); i++) {
        record.set(i, batch.vector(columns.get(i)).get(row));
      }
      writer.write(0, record);
      store.endRecord();
    }
  }

  /** Open and finished pages alike. */
  long bufferedBytes() {
    return store == null ? 0 : store.getBufferedSize();
  }

  /** Hands over the open pages, lets the row group be written, and frees the buffers. */
  void endRowGroup(Closeable rowGroup) throws IOException {
    try (ColumnWriteStore ended = requireNonNull(store)) {
      ended.flush();
      rowGroup.close();
    }
    store = null;
  }

  Stream<FieldMetrics<?>> metrics() {
    return writer.metrics();
  }
}
