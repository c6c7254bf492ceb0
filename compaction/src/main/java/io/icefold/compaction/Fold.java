package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.commit.FileChanges;
import io.icefold.commit.Job;
import io.icefold.deletes.DeadRows;
import io.icefold.deletes.DeleteCaches;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.StoredFile;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns a snapshot's equality deletes into positions. It is worked out anew from whatever snapshot
 * it commits on, so no concurrent change can make it wrong, or make it fail.
 */
final class Fold {
  private final DeadRows deadRows;
  private final PositionEdits edits;
  private final Predicate<String> beingRewritten;

  Fold(DeleteCaches caches, Job job, Predicate<String> beingRewritten) {
    this.deadRows = new DeadRows(caches);
    this.edits = new PositionEdits(caches, job);
    this.beingRewritten = beingRewritten;
  }

  FileChanges on(SnapshotFiles snapshot) {
    Set<String> touched = new HashSet<>(deadRows.namedBySharedDeletes(snapshot));
    touched.addAll(
        deadRows.matching(snapshot, snapshot.data().values(), snapshot.equalityDeletes()).keySet());
    List<StoredFile> files =
        snapshot.data().values().stream()
            .filter(file -> touched.contains(file.location()))
            .toList();
    Map<String, RoaringBitmap> dead = deadRows.in(snapshot, files);

    FileChanges changes = FileChanges.none();
    changes.removedDeletes().addAll(snapshot.unfolded());
    for (StoredFile file : files) {
      boolean allDead =
          requireNonNull(dead.get(file.location())).getLongCardinality()
              == file.data().recordCount();
      // A rewrite that found an input gone could not tell this from somebody else's rewrite.
      if (allDead && !beingRewritten.test(file.location())) {
        dead.remove(file.location());
        changes.removedData().add(file.data());
        changes.removedDeletes().addAll(file.positionDeletes());
      }
    }
    edits.replace(snapshot, dead, changes);
    return changes;
  }
}
