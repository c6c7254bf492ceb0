package io.icefold.deletes;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.Keys;
import io.icefold.columns.RowSelection;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.roaringbitmap.RoaringBitmap;

/** Fetches the stored rows of given keys. */
public final class RowLookup {
  /** Receives one key's row. The batch is valid during the call only. */
  @FunctionalInterface
  public interface Found {
    void row(int key, ColumnBatch batch, int row);
  }

  private RowLookup() {}

  /** Reports the live row of each of the keys, which are distinct and in order. */
  public static void fetch(
      DeleteCaches caches,
      SnapshotFiles snapshot,
      KeyFields fields,
      Keys keys,
      Schema projection,
      Found found) {
    Map<String, RoaringBitmap> holders = new HashMap<>();
    KeyMatches.of(caches.locator(), fields, keys)
        .addTo(holders, snapshot.table(), snapshot.data().values());
    List<StoredFile> files =
        snapshot.data().values().stream()
            .filter(file -> holders.containsKey(file.location()))
            .toList();
    Map<String, RoaringBitmap> dead = new DeadRows(caches).in(snapshot, files);
    for (StoredFile file : files) {
      RoaringBitmap live =
          RoaringBitmap.andNot(
              requireNonNull(holders.get(file.location())),
              requireNonNull(dead.get(file.location())));
      if (live.isEmpty()) {
        continue;
      }
      LongStream.Builder pairs = LongStream.builder();
      caches
          .locator()
          .find(
              snapshot.table(),
              file.data(),
              fields,
              keys,
              (key, position) -> {
                if (live.contains(position)) {
                  pairs.add((long) position << Integer.SIZE | key);
                }
              });
      long[] keysByPosition = pairs.build().toArray();
      Arrays.sort(keysByPosition);
      int next = 0;
      try (BatchReader reader =
          BatchReader.open(snapshot.table(), file.data(), projection, RowSelection.only(live))) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int row = 0; row < batch.size(); row++) {
            found.row((int) keysByPosition[next++], batch, row);
          }
        }
      }
    }
  }
}
