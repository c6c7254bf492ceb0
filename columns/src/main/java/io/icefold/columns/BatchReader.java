package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a data file or a delete file, in Parquet or Avro, as batches.
 *
 * <p>Columns are matched by field id, and promoted types are widened. A column that the file lacks
 * gets its identity partition value, else its initial default, else null. The projection may hold
 * {@link MetadataColumns#ROW_POSITION} and the two row lineage columns.
 *
 * <p>A Parquet reader holds the projected chunks of one row group. It fetches no row group, and
 * decompresses no page of a flat column, that has no selected row.
 */
public final class BatchReader implements AutoCloseable {
  private final String location;
  private final Batches batches;
  private final ColumnBatch batch;

  private BatchReader(String location, Batches batches, Schema projection) {
    this.location = location;
    this.batches = batches;
    this.batch = new ColumnBatch(projection);
  }

  public static BatchReader open(
      Table table, ContentFile<?> file, Schema projection, RowSelection rows) {
    boolean isParquet = file.format() == FileFormat.PARQUET;
    if (file.keyMetadata() != null || !(isParquet || file.format() == FileFormat.AVRO)) {
      throw new IcefoldException(
          "Cannot read %s of table %s: it is %s. Rewrite the table's files as plain Parquet with another engine."
              .formatted(
                  file.location(),
                  table.name(),
                  file.keyMetadata() != null ? "encrypted" : "in " + file.format() + " format"));
    }
    FileContext context = FileContext.of(table, file);
    InputFile input = table.io().newInputFile(file.location(), file.fileSizeInBytes());
    Batches batches =
        isParquet
            ? new ParquetBatches(
                new ParquetFile(input, file.fileSizeInBytes()), projection, rows, context)
            : new AvroBatches(input, projection, rows, context);
    return new BatchReader(file.location(), batches, projection);
  }

  /** Reads all rows of a Parquet file that belongs to no table. */
  public static BatchReader open(InputFile parquet, Schema projection) {
    ParquetFile file = new ParquetFile(parquet, parquet.getLength());
    return new BatchReader(
        parquet.location(),
        new ParquetBatches(file, projection, RowSelection.all(), FileContext.NONE),
        projection);
  }

  /**
   * The next rows, valid until the next call, or null at the end. A batch has from one to {@link
   * ColumnBatch#FULL_ROWS} rows.
   */
  public @Nullable ColumnBatch next() {
    batch.clear();
    try {
      return batches.fill(batch) ? batch : null;
    } catch (IOException e) {
      throw cannotRead(e);
    } catch (UncheckedIOException e) {
      throw cannotRead(requireNonNull(e.getCause()));
    } catch (ParquetDecodingException | IndexOutOfBoundsException e) {
      // Without the cause, whose message may quote values.
      throw cannotRead(
          new DamagedFileException(
              "a page cannot be decoded (" + e.getClass().getSimpleName() + ")"));
    }
  }

  @Override
  public void close() {
    try {
      batches.close();
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  private RuntimeException cannotRead(IOException cause) {
    if (cause instanceof DamagedFileException) {
      return new IcefoldException(
          "Cannot read %s: %s. Restore the file, or rewrite it with an engine that can read it."
              .formatted(location, cause.getMessage()),
          cause);
    }
    return new UncheckedIOException("Cannot read " + location, cause);
  }
}
