package io.icefold.deletes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.ColumnVector;
import io.icefold.columns.RowSelection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * Reads position delete files and deletion vectors, through a cache that a process's tables share.
 * The bitmaps that it hands out must not be changed.
 */
public final class Positions {
  static final Schema SCHEMA =
      new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);
  private static final Schema POSITIONS_ONLY = new Schema(MetadataColumns.DELETE_FILE_POS);
  private static final int ENTRY_BYTES = 512;

  private record Id(String location, @Nullable Long offset) {
    Id(DeleteFile file) {
      this(file.location(), file.contentOffset());
    }
  }

  private final Cache<Id, Map<String, RoaringBitmap>> cache;

  public Positions(long heapBytes) {
    cache =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(heapBytes)
            .weigher(
                (Id id, Map<String, RoaringBitmap> bitmaps) ->
                    bitmaps.values().stream()
                        .mapToInt(bitmap -> bitmap.getSizeInBytes() + ENTRY_BYTES)
                        .sum())
            .build();
  }

  /** The deleted positions, by the location of their data file. */
  public Map<String, RoaringBitmap> read(Table table, DeleteFile file) {
    Map<String, RoaringBitmap> bitmaps = cache.getIfPresent(new Id(file));
    if (bitmaps == null) {
      bitmaps =
          ContentFileUtil.isDV(file)
              ? Map.of(file.referencedDataFile(), readVector(table.io(), file))
              : readRows(table, file);
      cache.put(new Id(file), bitmaps);
    }
    return bitmaps;
  }

  void remember(DeleteFile file, RoaringBitmap positions) {
    cache.put(new Id(file), Map.of(file.referencedDataFile(), positions));
  }

  /** Frees the bitmaps of files that have left their table. */
  public void forget(Collection<DeleteFile> files) {
    files.forEach(file -> cache.invalidate(new Id(file)));
  }

  private static RoaringBitmap readVector(FileIO io, DeleteFile vector) {
    byte[] bytes = new byte[Math.toIntExact(vector.contentSizeInBytes())];
    try (SeekableInputStream in = io.newInputFile(vector).newStream()) {
      in.seek(vector.contentOffset());
      IOUtil.readFully(in, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    RoaringBitmapWriter<RoaringBitmap> positions = RoaringBitmapWriter.writer().get();
    PositionDeleteIndex.deserialize(bytes, vector)
        .forEach(position -> positions.add(Math.toIntExact(position)));
    return positions.get();
  }

  private static Map<String, RoaringBitmap> readRows(Table table, DeleteFile file) {
    String onlyTarget = ContentFileUtil.referencedDataFileLocation(file);
    Map<String, RoaringBitmap> bitmaps = new HashMap<>();
    try (BatchReader reader =
        BatchReader.open(
            table, file, onlyTarget == null ? SCHEMA : POSITIONS_ONLY, RowSelection.all())) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        ColumnVector positions = batch.field(MetadataColumns.DELETE_FILE_POS.fieldId());
        ColumnVector paths = batch.vector(0);
        int row = 0;
        while (row < batch.size()) {
          int first = row;
          String target = onlyTarget != null ? onlyTarget : String.valueOf(paths.get(row));
          RoaringBitmap bitmap = bitmaps.computeIfAbsent(target, location -> new RoaringBitmap());
          do {
            bitmap.add(Math.toIntExact(positions.getLong(row++)));
          } while (row < batch.size() && (onlyTarget != null || paths.same(first, row)));
        }
      }
    }
    return bitmaps;
  }
}
