package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.commit.FileChanges;
import io.icefold.commit.Job;
import io.icefold.deletes.DeleteCaches;
import io.icefold.deletes.PositionDeleteWriter;
import io.icefold.deletes.Positions;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Brings data files' position deletes up to date, leaving one delete file or vector for each. After
 * a commit conflict it writes again only for the files whose dead rows have changed.
 */
public final class PositionEdits {
  private record Written(RoaringBitmap positions, DeleteFile file) {}

  private final Positions stored;
  private final PositionDeleteWriter writer;
  private final Map<String, Written> written = new HashMap<>();

  public PositionEdits(DeleteCaches caches, Job job) {
    this.stored = caches.positions();
    this.writer = new PositionDeleteWriter(stored, job::newFile);
  }

  /**
   * Adds to the changes what makes these the files' position deletes.
   *
   * @param dead by location, every row that is to be dead by position, old ones included
   */
  public void replace(
      SnapshotFiles snapshot, Map<String, RoaringBitmap> dead, FileChanges changes) {
    List<PositionDeleteWriter.Target> targets = new ArrayList<>();
    dead.forEach(
        (location, positions) -> {
          StoredFile file = requireNonNull(snapshot.data().get(location));
          boolean current =
              file.positionDeletes().size() == 1
                  && positions.equals(
                      stored.read(snapshot.table(), file.positionDeletes().get(0)).get(location));
          if (!current && !positions.isEmpty()) {
            targets.add(new PositionDeleteWriter.Target(file.data(), positions));
            changes.removedDeletes().addAll(file.positionDeletes());
          }
        });
    add(snapshot.table(), targets, changes);
  }

  /** Adds position deletes for files that have none. */
  void add(Table table, List<PositionDeleteWriter.Target> targets, FileChanges changes) {
    List<PositionDeleteWriter.Target> stale =
        targets.stream().filter(target -> !isWritten(table, target)).toList();
    Map<String, DeleteFile> fresh = writer.write(table, stale);
    for (PositionDeleteWriter.Target target : stale) {
      String location = target.file().location();
      written.put(location, new Written(target.positions(), requireNonNull(fresh.get(location))));
    }
    targets.forEach(
        target ->
            changes
                .addedDeletes()
                .add(requireNonNull(written.get(target.file().location())).file()));
  }

  private boolean isWritten(Table table, PositionDeleteWriter.Target target) {
    Written earlier = written.get(target.file().location());
    return earlier != null
        && earlier.positions().equals(target.positions())
        && ContentFileUtil.isDV(earlier.file()) == (TableUtil.formatVersion(table) >= 3);
  }
}
