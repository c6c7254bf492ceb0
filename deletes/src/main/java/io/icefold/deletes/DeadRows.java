package io.icefold.deletes;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Works out which rows are deleted, whatever kind of delete file says so. One instance serves one
 * job, and keeps what it has resolved across that job's commit attempts.
 */
public final class DeadRows {
  private final DeleteCaches caches;
  private final Map<String, KeyMatches> matches = new HashMap<>();

  public DeadRows(DeleteCaches caches) {
    this.caches = caches;
  }

  /** Every dead row of these files, by location. The caller owns the bitmaps. */
  public Map<String, RoaringBitmap> in(SnapshotFiles snapshot, Collection<StoredFile> files) {
    return in(snapshot, files, snapshot.equalityDeletes());
  }

  /** The same, but counting only the given equality deletes. */
  public Map<String, RoaringBitmap> in(
      SnapshotFiles snapshot, Collection<StoredFile> files, List<DeleteFile> equalityDeletes) {
    Map<String, RoaringBitmap> dead = matching(snapshot, files, equalityDeletes);
    for (StoredFile file : files) {
      dead.computeIfAbsent(file.location(), location -> new RoaringBitmap())
          .or(byPosition(snapshot, file));
    }
    return dead;
  }

  /** The rows that these equality deletes match, for the files that have any. */
  public Map<String, RoaringBitmap> matching(
      SnapshotFiles snapshot, Collection<StoredFile> files, List<DeleteFile> equalityDeletes) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    for (DeleteFile deletes : equalityDeletes) {
      matches
          .computeIfAbsent(
              deletes.location(),
              location -> KeyMatches.of(caches.locator(), snapshot.table(), deletes))
          .addTo(positions, snapshot.table(), files);
    }
    return positions;
  }

  /** The rows under position deletes, the file's own and shared ones. */
  RoaringBitmap byPosition(SnapshotFiles snapshot, StoredFile file) {
    // A deletion vector stands in for all position delete files.
    List<DeleteFile> vectors =
        file.positionDeletes().stream().filter(ContentFileUtil::isDV).toList();
    List<DeleteFile> sources = new ArrayList<>(vectors);
    if (vectors.isEmpty()) {
      sources.addAll(file.positionDeletes());
      snapshot.sharedPositionDeletes().stream()
          .filter(shared -> mayCover(shared, file))
          .forEach(sources::add);
    }
    RoaringBitmap dead = new RoaringBitmap();
    for (DeleteFile source : sources) {
      RoaringBitmap positions =
          caches.positions().read(snapshot.table(), source).get(file.location());
      if (positions != null) {
        dead.or(positions);
      }
    }
    // Positions past the end delete nothing, and must not make the file look empty.
    dead.remove(file.data().recordCount(), 1L << Integer.SIZE);
    return dead;
  }

  /** The locations of the data files that shared position delete files name. */
  public Set<String> namedBySharedDeletes(SnapshotFiles snapshot) {
    Set<String> named = new HashSet<>();
    for (DeleteFile shared : snapshot.sharedPositionDeletes()) {
      named.addAll(caches.positions().read(snapshot.table(), shared).keySet());
    }
    named.retainAll(snapshot.data().keySet());
    return named;
  }

  private static boolean mayCover(DeleteFile shared, StoredFile file) {
    return shared.dataSequenceNumber() >= file.sequenceNumber()
        && PartitionId.of(shared).equals(file.partition());
  }
}
