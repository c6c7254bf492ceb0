package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.ParquetSink;
import io.icefold.commit.Draft;
import io.icefold.commit.FileChanges;
import io.icefold.commit.Job;
import io.icefold.deletes.DeadRows;
import io.icefold.deletes.SnapshotFiles;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Rewrites every stored row for a schema change that Iceberg cannot make in metadata alone. */
public final class Migration {
  private Migration() {}

  /** The changes that replace all files of the draft's base with files in the draft's schema. */
  public static FileChanges rewriteAll(ManagedTable table, Draft draft, Job job, Reshape reshape) {
    SnapshotFiles stored = table.files(draft.base());
    Map<String, RoaringBitmap> dead =
        new DeadRows(table.caches()).in(stored, stored.data().values());
    FileChanges changes = FileChanges.none();
    try (Rewriter rewriter =
        new Rewriter(
            draft.table(), table.workspace(), job, reshape, ParquetSink.Effort.SMALL, false)) {
      changes
          .addedData()
          .addAll(
              rewriter.rewriteAll(
                  stored.data().values().stream()
                      .map(
                          file ->
                              new Rewriter.Input(file, requireNonNull(dead.get(file.location()))))
                      .toList()));
    }
    stored.data().values().forEach(file -> changes.removedData().add(file.data()));
    changes.removedDeletes().addAll(stored.equalityDeletes());
    changes.removedDeletes().addAll(stored.positionDeletes());
    return changes;
  }
}
