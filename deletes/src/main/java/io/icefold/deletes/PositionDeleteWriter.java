package io.icefold.deletes;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.ColumnBatch;
import io.icefold.columns.ColumnVector;
import io.icefold.columns.ParquetSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Writes one position delete file (format 2) or deletion vector (format 3) per data file. */
public final class PositionDeleteWriter {
  private final Positions cache;
  private final NewFiles newFiles;

  public PositionDeleteWriter(Positions cache, NewFiles newFiles) {
    this.cache = cache;
    this.newFiles = newFiles;
  }

  /** All the dead rows of a data file. */
  public record Target(DataFile file, RoaringBitmap positions) {}

  /** Returns the delete files by the location of their data file, and takes over the bitmaps. */
  public Map<String, DeleteFile> write(Table table, List<Target> targets) {
    Map<String, DeleteFile> written = new HashMap<>();
    if (targets.isEmpty()) {
      return written;
    }
    boolean vectors = TableUtil.formatVersion(table) >= 3;
    ParquetSink.Options options = ParquetSink.Options.forDeletes(table);
    ColumnBatch batch = new ColumnBatch(Positions.SCHEMA);
    for (Target target : targets) {
      DeleteFile file =
          vectors ? writeVector(table, target) : writeRows(table, target, options, batch);
      cache.remember(file, target.positions());
      written.put(target.file().location(), file);
    }
    return written;
  }

  private DeleteFile writeRows(
      Table table, Target target, ParquetSink.Options options, ColumnBatch batch) {
    DataFile file = target.file();
    PartitionSpec spec = specOf(table, file);
    try (ParquetSink sink =
        new ParquetSink(
            newFiles.create(spec, file.partition(), "-positions.parquet"),
            Positions.SCHEMA,
            options)) {
      IntIterator positions = target.positions().getIntIterator();
      while (positions.hasNext()) {
        batch.clear();
        ColumnVector column = batch.vector(1);
        int count = 0;
        for (; count < ColumnBatch.FULL_ROWS && positions.hasNext(); count++) {
          column.addLong(positions.next());
        }
        batch.vector(0).addRepeated(file.location(), count);
        batch.setSize(count);
        sink.write(batch);
      }
      ParquetSink.Written written = sink.finish();
      return describe(spec, written)
          .ofPositionDeletes()
          .withPartition(file.partition())
          .withReferencedDataFile(file.location())
          .build();
    }
  }

  static FileMetadata.Builder describe(PartitionSpec spec, ParquetSink.Written written) {
    return FileMetadata.deleteFileBuilder(spec)
        .withFormat(FileFormat.PARQUET)
        .withPath(written.location())
        .withFileSizeInBytes(written.length())
        .withMetrics(written.metrics())
        .withSplitOffsets(written.splitOffsets());
  }

  /**
   * Each vector has a file of its own. Iceberg's expiry deletes a file as soon as one of its
   * vectors has been replaced, live ones and all.
   */
  private DeleteFile writeVector(Table table, Target target) {
    DataFile file = target.file();
    PartitionSpec spec = specOf(table, file);
    BaseDVFileWriter vector =
        new BaseDVFileWriter(
            () -> newFiles.create(spec, file.partition(), "-vector.puffin"), location -> null);
    try (vector) {
      vector.delete(file.location(), new BitmapView(target.positions()), spec, file.partition());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return vector.result().deleteFiles().get(0);
  }

  private static PartitionSpec specOf(Table table, DataFile file) {
    return requireNonNull(table.specs().get(file.specId()));
  }

  /** Shows a bitmap to Iceberg's writer. */
  private record BitmapView(RoaringBitmap positions) implements PositionDeleteIndex {
    @Override
    public void forEach(LongConsumer consumer) {
      positions.forEach((int position) -> consumer.accept(position));
    }

    @Override
    public boolean isDeleted(long position) {
      return positions.contains((int) position);
    }

    @Override
    public boolean isEmpty() {
      return positions.isEmpty();
    }

    @Override
    public void delete(long position) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void delete(long start, long end) {
      throw new UnsupportedOperationException();
    }
  }
}
