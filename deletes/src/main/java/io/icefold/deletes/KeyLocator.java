package io.icefold.deletes;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.Keys;
import io.icefold.columns.RowSelection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that hold given keys. It keeps an index for each data file, in a cache that a
 * process's tables share. Files never change, so an index is never stale.
 */
public final class KeyLocator implements AutoCloseable {
  /** Each index on disk holds a file descriptor. */
  private static final int MOST_ON_DISK = 2048;

  /** Receives the matches within one data file, dead rows included. */
  @FunctionalInterface
  public interface Hits {
    void found(int key, int position);
  }

  private record IndexId(String location, List<NestedField> fields) {}

  private final Shelf onHeap;
  private final Shelf onDisk;

  public KeyLocator(long heapBytes, long diskBytes) {
    onHeap = new Shelf(heapBytes, Integer.MAX_VALUE);
    onDisk = new Shelf(diskBytes, MOST_ON_DISK);
  }

  /** Saves reading back a file that was just written. Takes its keys in row order. */
  public void remember(String location, KeyFields fields, Keys keys) {
    keep(new IndexId(location, fields.fields()), new KeyIndex(keys));
  }

  /** Reports the file's rows whose key is among the sought ones, which must be in order. */
  public void find(Table table, DataFile file, KeyFields fields, Keys sought, Hits hits) {
    int[] range = fields.encoder().range(sought, file);
    if (range[0] >= range[1] || file.recordCount() == 0) {
      return;
    }
    IndexId id = new IndexId(file.location(), fields.fields());
    KeyIndex cached = cached(id);
    if (cached == null || !cached.find(sought, range[0], range[1], hits)) {
      Keys keys = fields.encoder().newKeys();
      try (BatchReader reader =
          BatchReader.open(table, file, fields.encoder().inputs(), RowSelection.all())) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          fields.encoder().encode(batch, keys);
        }
      }
      KeyIndex built = new KeyIndex(keys);
      built.find(sought, range[0], range[1], hits);
      keep(id, built);
    }
  }

  /** Frees the indexes of files that have left their table. */
  public synchronized void forget(Set<String> locations) {
    if (!locations.isEmpty()) {
      onHeap.removeIf(id -> locations.contains(id.location()));
      onDisk.removeIf(id -> locations.contains(id.location()));
    }
  }

  @Override
  public synchronized void close() {
    onHeap.removeIf(id -> true);
    onDisk.removeIf(id -> true);
  }

  private synchronized @Nullable KeyIndex cached(IndexId id) {
    KeyIndex index = onHeap.indexes.get(id);
    return index != null ? index : onDisk.indexes.get(id);
  }

  private synchronized void keep(IndexId id, KeyIndex index) {
    (index.isOnHeap() ? onHeap : onDisk).put(id, index);
  }

  /** Indexes up to a size; the one that was used longest ago goes first. */
  private static final class Shelf {
    private static final int ENTRY_BYTES = 512;

    final Map<IndexId, KeyIndex> indexes = new LinkedHashMap<>(16, 0.75f, true);
    private final long mostBytes;
    private final int mostIndexes;
    private long bytes;

    Shelf(long mostBytes, int mostIndexes) {
      this.mostBytes = mostBytes;
      this.mostIndexes = mostIndexes;
    }

    void put(IndexId id, KeyIndex index) {
      bytes += index.bytes() + ENTRY_BYTES;
      KeyIndex replaced = indexes.put(id, index);
      if (replaced != null) {
        release(replaced);
      }
      for (Iterator<KeyIndex> oldest = indexes.values().iterator();
          bytes > mostBytes || indexes.size() > mostIndexes; ) {
        release(oldest.next());
        oldest.remove();
      }
    }

    void removeIf(Predicate<IndexId> unwanted) {
      for (var entries = indexes.entrySet().iterator(); entries.hasNext(); ) {
        Map.Entry<IndexId, KeyIndex> entry = entries.next();
        if (unwanted.test(entry.getKey())) {
          release(entry.getValue());
          entries.remove();
        }
      }
    }

    private void release(KeyIndex index) {
      bytes -= index.bytes() + ENTRY_BYTES;
      index.close();
    }
  }
}
