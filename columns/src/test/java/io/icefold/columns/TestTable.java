package io.icefold.columns;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;

/** A table in memory, whose files are written and read both by icefold and by Iceberg. */
final class TestTable {
  final Table table;

  /** With the ids that the table assigned. */
  final Schema schema;

  TestTable(Schema schema, Map<String, String> properties) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("memory", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    this.table =
        catalog
            .buildTable(TableIdentifier.of("db", "t"), schema)
            .withProperty(TableProperties.FORMAT_VERSION, "3")
            .withProperties(properties)
            .create();
    this.schema = table.schema();
  }

  /** Page, dictionary and row group sizes at which a few thousand rows cross every boundary. */
  static Map<String, String> smallSizes(Random random) {
    return new HashMap<>(
        Map.of(
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                "" + RandomRows.pick(random, 60_000, 1 << 24),
            TableProperties.PARQUET_PAGE_SIZE_BYTES, "" + RandomRows.pick(random, 2_000, 1 << 20),
            TableProperties.PARQUET_PAGE_ROW_LIMIT, "" + RandomRows.pick(random, 333, 20_000),
            TableProperties.PARQUET_DICT_SIZE_BYTES, "" + RandomRows.pick(random, 1_500, 1 << 21)));
  }

  OutputFile newFile() {
    return table.io().newOutputFile(table.location() + "/" + UUID.randomUUID());
  }

  DataFile write(List<StructLike> rows, ParquetSink.Options options, int batchRows) {
    try (ParquetSink sink = new ParquetSink(newFile(), schema, options)) {
      for (int from = 0; from < rows.size(); from += batchRows) {
        sink.write(
            RandomRows.batch(schema, rows.subList(from, Math.min(rows.size(), from + batchRows))));
      }
      return dataFile(sink.finish());
    }
  }

  DataFile write(List<StructLike> rows) {
    return write(rows, ParquetSink.Options.of(table, ParquetSink.Effort.FAST), 500);
  }

  DataFile writeWithIceberg(List<StructLike> rows, FileFormat format) throws IOException {
    OutputFile output = newFile();
    FileAppender<StructLike> appender =
        format == FileFormat.AVRO
            ? Avro.write(output)
                .schema(schema)
                .createWriterFunc(org.apache.iceberg.avro.InternalWriter::create)
                .build()
            : Parquet.write(output)
                .schema(schema)
                .setAll(table.properties())
                .metricsConfig(MetricsConfig.forTable(table))
                .createWriterFunc(InternalWriter::createWriter)
                .build();
    try (appender) {
      appender.addAll(rows);
    }
    return builder(
            new ParquetSink.Written(
                output.location(), appender.length(), appender.metrics(), appender.splitOffsets()))
        .withFormat(format)
        .build();
  }

  /** Puts a Parquet file of any making among the table's. */
  DataFile store(byte[] bytes) throws IOException {
    OutputFile output = newFile();
    try (var out = output.create()) {
      out.write(bytes);
    }
    return dataFile(
        new ParquetSink.Written(output.location(), bytes.length, new Metrics(1), List.of()));
  }

  byte[] bytes(DataFile file) throws IOException {
    try (InputStream in = table.io().newInputFile(file.location()).newStream()) {
      return in.readAllBytes();
    }
  }

  static DataFile dataFile(ParquetSink.Written written) {
    return builder(written).build();
  }

  private static DataFiles.Builder builder(ParquetSink.Written written) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(written.location())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(written.length())
        .withMetrics(written.metrics())
        .withSplitOffsets(written.splitOffsets());
  }

  List<Object> read(DataFile file) {
    return read(file, table.schema(), RowSelection.all());
  }

  List<Object> read(DataFile file, Schema projection, RowSelection selection) {
    List<Object> rows = new ArrayList<>();
    try (BatchReader reader = BatchReader.open(table, file, projection, selection)) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        assertThat(batch.size()).isBetween(1, ColumnBatch.FULL_ROWS);
        rows.addAll(RandomRows.plain(batch));
      }
    }
    return rows;
  }

  List<Object> readWithIceberg(DataFile file, org.apache.iceberg.expressions.Expression filter)
      throws IOException {
    List<Object> rows = new ArrayList<>();
    try (CloseableIterable<StructLike> reader =
        Parquet.read(table.io().newInputFile(file.location()))
            .project(table.schema())
            .filter(filter)
            .createReaderFunc(type -> InternalReader.create(table.schema(), type))
            .build()) {
      reader.forEach(row -> rows.add(RandomRows.plainValue(row)));
    }
    return rows;
  }

  List<Object> readWithIceberg(DataFile file) throws IOException {
    return readWithIceberg(file, Expressions.alwaysTrue());
  }
}
