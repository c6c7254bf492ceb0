package io.icefold.columns;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file a column at a time: version 1 pages, which every engine reads, with
 * statistics, checksums and field ids. It holds one row group, and creates the file when the first
 * is full.
 */
public final class ParquetSink implements AutoCloseable {
  /** How hard to work for a small file. */
  public enum Effort {
    /** For files that will soon be rewritten. */
    FAST,
    /** For files that will stay. */
    SMALL
  }

  /**
   * How to write a file.
   *
   * @param level zstd's compression level
   * @param uuidBounds whether the metrics may hold bounds for UUIDs
   * @param bloomFilters by field id
   */
  public record Options(
      CompressionCodecName codec,
      int level,
      long rowGroupBytes,
      int pageBytes,
      int pageRows,
      int dictionaryBytes,
      Effort effort,
      MetricsConfig metrics,
      boolean uuidBounds,
      Map<Integer, BloomFilterSettings> bloomFilters) {

    public static Options of(Table table, Effort effort) {
      return new WriteProperties(table.properties(), false)
          .options(
              effort,
              MetricsConfig.forTable(table),
              BloomFilterSettings.of(table.schema(), table.properties()));
    }

    /**
     * Whole bounds, by which readers match delete files to data files. None for UUIDs: Iceberg
     * compares those as signed, and would skip deletes that apply.
     */
    public static Options forDeletes(Table table) {
      return new WriteProperties(table.properties(), true)
          .options(Effort.FAST, metricsMode("full"), Map.of());
    }

    /** For scratch files, of which a merge reads many at once. */
    public static Options forSpill() {
      Map<String, String> properties =
          Map.of(
              TableProperties.PARQUET_COMPRESSION_LEVEL,
              "-1",
              TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
              String.valueOf(1 << 20));
      return new WriteProperties(properties, false)
          .options(Effort.FAST, metricsMode("none"), Map.of());
    }

    private static MetricsConfig metricsMode(String mode) {
      return MetricsConfig.from(
          Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, mode), null, null);
    }
  }

  /** What a table needs to know of a finished file. */
  public record Written(String location, long length, Metrics metrics, List<Long> splitOffsets) {}

  private record FlatColumn(int column, ColumnDescriptor descriptor, FlatColumnWriter writer) {}

  private final SinkFile output;
  private final Schema schema;
  private final Options options;
  private final MessageType type;
  private final Codecs.PageCompressor compressor;
  private final List<FlatColumn> flat = new ArrayList<>();
  private final @Nullable GenericColumnsWriter generic;

  private @Nullable ParquetFileWriter file;
  private ColumnChunkPageWriteStore pages;
  private long rows;
  private long rowsInGroup;
  private long writtenBytes;

  public ParquetSink(OutputFile output, Schema schema, Options options) {
    this.output = new SinkFile(output);
    this.schema = schema;
    this.options = options;
    this.type = ParquetSchemaUtil.convert(schema, "table");
    this.compressor = new Codecs.PageCompressor(options.codec(), options.level());
    this.pages = newPages();

    PageLimits limits = PageLimits.of(options, type.getPaths().size());
    FlatColumnWriter.Workspace workspace = new FlatColumnWriter.Workspace();
    List<Integer> others = new ArrayList<>();
    int stored = 0;
    for (int column = 0; column < schema.columns().size(); column++) {
      NestedField field = schema.columns().get(column);
      if (field.type().typeId() == Type.TypeID.UNKNOWN) {
        continue; // Always null, and left out of the file.
      }
      String name = type.getFieldName(stored++);
      if (isFlat(field.type()) && !options.bloomFilters().containsKey(field.fieldId())) {
        ColumnDescriptor descriptor = type.getColumnDescription(new String[] {name});
        FlatColumnWriter writer =
            new FlatColumnWriter(field, descriptor.getPrimitiveType(), limits, workspace);
        flat.add(new FlatColumn(column, descriptor, writer));
      } else {
        others.add(column);
      }
    }
    this.generic =
        others.isEmpty() ? null : new GenericColumnsWriter(schema, others, options, limits);
  }

  private static boolean isFlat(Type type) {
    return switch (type.typeId()) {
      case STRING, BINARY, FIXED, UUID, DECIMAL -> true;
      default -> Values.isLong(type);
    };
  }

  /** Appends a batch whose first columns are the schema's. */
  public void write(ColumnBatch batch) {
    requireValues(batch);
    long rowsThatFit = (long) batch.size() * ColumnBatch.FULL_BYTES / Math.max(1, batch.bytes());
    int step =
        (int)
            Math.max(1, Math.min(rowsThatFit, Math.min(ColumnBatch.FULL_ROWS, options.pageRows())));
    try {
      for (int from = 0; from < batch.size(); from += step) {
        write(batch, from, Math.min(batch.size(), from + step));
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  private void write(ColumnBatch batch, int from, int to) throws IOException {
    long held = 0;
    for (FlatColumn column : flat) {
      var out = pages.getPageWriter(column.descriptor());
      column.writer().write(batch.vector(column.column()), from, to, out);
      held += out.getMemSize() + column.writer().dictionaryBytes();
    }
    if (generic != null) {
      generic.write(batch, from, to, pages);
      held += generic.bufferedBytes();
    }
    rows += to - from;
    rowsInGroup += to - from;
    if (held >= options.rowGroupBytes()) {
      endRowGroup();
      pages = newPages();
    }
  }

  private void requireValues(ColumnBatch batch) {
    for (int column = 0; column < schema.columns().size(); column++) {
      NestedField field = schema.columns().get(column);
      ColumnVector vector = batch.vector(column);
      for (int row = 0; field.isRequired() && vector.mayHaveNulls && row < batch.size(); row++) {
        if (vector.isNull(row)) {
          throw new IcefoldException(
              "Cannot write %s: a row has no value for the required column '%s'. Make the column optional."
                  .formatted(output.getPath(), field.name()));
        }
      }
    }
  }

  public long rows() {
    return rows;
  }

  /** The bytes written, plus an estimate for the rows that are buffered. */
  public long length() {
    long compressed = generic == null ? 0 : generic.bufferedBytes();
    long pending = 0;
    for (FlatColumn column : flat) {
      compressed += pages.getPageWriter(column.descriptor()).getMemSize();
      pending += column.writer().pendingBytes();
    }
    return writtenBytes + compressed + (long) (pending * compressor.ratio());
  }

  /** Completes and closes the file, which may have no rows. */
  public Written finish() {
    try {
      if (rowsInGroup > 0) {
        endRowGroup();
      }
      ParquetFileWriter writer = file();
      writer.end(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
      ParquetMetadata footer = writer.getFooter();
      return new Written(
          output.getPath(), output.length(), metrics(footer), ParquetUtil.getSplitOffsets(footer));
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /** Abandons the file unless it was finished. The caller deletes any part that was written. */
  @Override
  public void close() {
    try {
      output.close();
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  private Metrics metrics(ParquetMetadata footer) {
    Stream<FieldMetrics<?>> tracked =
        Stream.concat(
            flat.stream()
                .flatMap(
                    column ->
                        column.writer().statistics.fileMetrics(options.uuidBounds()).stream()),
            generic == null ? Stream.empty() : generic.metrics());
    return FileMetrics.of(footer, tracked, schema, options.metrics());
  }

  private void endRowGroup() throws IOException {
    ParquetFileWriter writer = file();
    writer.startBlock(rowsInGroup);
    for (FlatColumn column : flat) {
      column.writer().endChunk(pages.getPageWriter(column.descriptor()));
    }
    if (generic == null) {
      pages.flushToFileWriter(writer);
    } else {
      generic.endRowGroup(() -> pages.flushToFileWriter(writer));
    }
    writer.endBlock();
    writtenBytes = writer.getPos();
    rowsInGroup = 0;
  }

  private ColumnChunkPageWriteStore newPages() {
    return new ColumnChunkPageWriteStore(
        compressor,
        type,
        HeapByteBufferAllocator.getInstance(),
        ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
        true);
  }

  private ParquetFileWriter file() throws IOException {
    if (file == null) {
      file =
          new ParquetFileWriter(
              output,
              type,
              ParquetFileWriter.Mode.OVERWRITE,
              options.rowGroupBytes(),
              0,
              ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              true);
      file.start();
    }
    return file;
  }

  private UncheckedIOException cannotWrite(IOException cause) {
    return new UncheckedIOException("Cannot write " + output.getPath(), cause);
  }
}
