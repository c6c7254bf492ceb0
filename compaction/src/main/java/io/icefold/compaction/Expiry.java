package io.icefold.compaction;

import io.icefold.commit.FileName;
import io.icefold.commit.FileRemoval;
import io.icefold.commit.TableState;
import io.icefold.commit.TableStore;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Expires snapshots by Iceberg's rules, and deletes their files itself: Iceberg either reads every
 * retained snapshot, or keeps the files that the last one removed for as long as it is current.
 */
final class Expiry {
  private Expiry() {}

  /** A quick look, which asks nobody. */
  static boolean hasSnapshotsBefore(TableState state, Instant time) {
    Set<Long> named =
        state.metadata().refs().values().stream()
            .map(SnapshotRef::snapshotId)
            .collect(Collectors.toSet());
    return state.metadata().snapshots().stream()
        .anyMatch(
            snapshot ->
                snapshot.timestampMillis() < time.toEpochMilli()
                    && !named.contains(snapshot.snapshotId()));
  }

  /** Returns how many files it deleted. */
  static int run(TableStore store, Instant before) {
    TableState old = store.refresh();
    boolean committed =
        store.commit(
            draft -> {
              draft.stampIfOthersCommitted();
              draft
                  .table()
                  .expireSnapshots()
                  .expireOlderThan(before.toEpochMilli())
                  .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                  .commit();
            });
    if (!committed) {
      return 0;
    }
    TableState now = store.current();
    Reachable reachable = new Reachable(old.table());
    Set<String> kept = new HashSet<>();
    Reachable.statistics(now.table()).forEach(location -> kept.add(Reachable.name(location)));
    List<Snapshot> expired =
        old.metadata().snapshots().stream()
            .filter(snapshot -> now.metadata().snapshot(snapshot.snapshotId()) == null)
            .toList();
    long newestExpired = expired.stream().mapToLong(Snapshot::sequenceNumber).max().orElse(-1);
    Reachable retained = new Reachable(now.table());
    for (Snapshot snapshot : now.metadata().snapshots()) {
      // A tag or a rollback keeps snapshots whose own new files the expired ones went on to share.
      if (snapshot.sequenceNumber() <= newestExpired || mayHoldOlderFiles(now, snapshot)) {
        retained.walk(snapshot, location -> kept.add(Reachable.name(location)));
      }
    }
    Set<String> unused = Reachable.statistics(old.table());
    for (Snapshot snapshot : expired) {
      try {
        reachable.walk(snapshot, unused::add);
      } catch (NotFoundException e) {
        // Somebody else expired it at the same time, and is deleting its files.
      }
    }
    unused.removeIf(location -> kept.contains(Reachable.name(location)));
    FileRemoval.delete(now.table().io(), unused);
    return unused.size();
  }

  /**
   * A snapshot of ours has only its parent's files and new ones, so a retained parent speaks for
   * it. Other writers may bring an old file back.
   */
  private static boolean mayHoldOlderFiles(TableState state, Snapshot snapshot) {
    boolean ours =
        snapshot.manifestListLocation() != null
            && FileName.parse(snapshot.manifestListLocation()) != null;
    return !ours
        || snapshot.parentId() == null
        || state.metadata().snapshot(snapshot.parentId()) == null;
  }
}
