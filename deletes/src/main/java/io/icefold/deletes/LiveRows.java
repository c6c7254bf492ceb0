package io.icefold.deletes;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.RowSelection;
import io.icefold.common.MemoryBudget;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/** Reads a table as its users see it. */
public final class LiveRows {
  private LiveRows() {}

  /** Hands over the current snapshot's live rows until the consumer returns false. */
  public static void scan(Table table, Schema projection, Predicate<ColumnBatch> consumer) {
    SnapshotFiles snapshot = new SnapshotReader().read(table, table.currentSnapshot());
    Map<String, RoaringBitmap> dead;
    try (DeleteCaches caches = DeleteCaches.within(MemoryBudget.ofThisProcess())) {
      dead = new DeadRows(caches).in(snapshot, snapshot.data().values());
    }
    for (StoredFile file : snapshot.data().values()) {
      RowSelection live = RowSelection.except(requireNonNull(dead.remove(file.location())));
      try (BatchReader reader = BatchReader.open(table, file.data(), projection, live)) {
        for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
          if (!consumer.test(batch)) {
            return;
          }
        }
      }
    }
  }
}
