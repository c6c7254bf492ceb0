package io.icefold.bench;

import static io.icefold.compaction.ReadBound.MAX_DEAD_SHARE;
import static io.icefold.compaction.ReadBound.MAX_EQUALITY_COMMITS;
import static io.icefold.compaction.ReadBound.MAX_SMALL_FILES;

import io.icefold.bench.rig.Lake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What a snapshot costs its readers, counted from its manifests without icefold's own statistics.
 *
 * @param deadShare of the stored rows, less those that the last few writer commits deleted
 * @param smallFiles in the partition that has most
 */
public record Debt(int equalityCommits, double deadShare, int smallFiles) {
  /** For every snapshot from the current one back. */
  public static List<Debt> history(Table table, int writers) throws IOException {
    List<Debt> debts = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      debts.add(of(table, snapshot, writers));
    }
    return debts;
  }

  /** Each part at its worst. */
  public static Debt worst(List<Debt> debts) {
    return debts.stream()
        .reduce(
            (a, b) ->
                new Debt(
                    Math.max(a.equalityCommits, b.equalityCommits),
                    Math.max(a.deadShare, b.deadShare),
                    Math.max(a.smallFiles, b.smallFiles)))
        .orElseThrow();
  }

  public boolean isInsideBound(int writers) {
    return equalityCommits <= MAX_EQUALITY_COMMITS * writers
        && deadShare <= MAX_DEAD_SHARE
        && smallFiles <= MAX_SMALL_FILES + MAX_EQUALITY_COMMITS * writers;
  }

  private static Debt of(Table table, Snapshot snapshot, int writers) throws IOException {
    long target =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    Set<Long> equalityCommits = new HashSet<>();
    Map<String, Integer> small = new HashMap<>();
    long stored = 0;
    long dead = 0;
    for (ManifestFile manifest : snapshot.allManifests(table.io())) {
      try (CloseableIterable<? extends ContentFile<?>> files =
          manifest.content() == ManifestContent.DATA
              ? ManifestFiles.read(manifest, table.io(), table.specs())
              : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (ContentFile<?> file : files) {
          switch (file.content()) {
            case EQUALITY_DELETES -> equalityCommits.add(file.dataSequenceNumber());
            case POSITION_DELETES -> dead += file.recordCount();
            default -> {
              stored += file.recordCount();
              small.merge(
                  file.partition().toString(),
                  file.fileSizeInBytes() < target / 2 ? 1 : 0,
                  Integer::sum);
            }
          }
        }
      }
    }
    long older =
        Math.max(0, dead - recentlyDeleted(table, snapshot, MAX_EQUALITY_COMMITS * writers));
    return new Debt(
        equalityCommits.size(),
        (double) older / Math.max(1, stored),
        small.values().stream().reduce(0, Math::max));
  }

  private static long recentlyDeleted(Table table, Snapshot newest, int commits) {
    return StreamSupport.stream(
            SnapshotUtil.ancestorsOf(newest.snapshotId(), table::snapshot).spliterator(), false)
        .filter(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE))
        .limit(commits)
        .mapToLong(
            snapshot ->
                Lake.count(snapshot, SnapshotSummary.ADDED_EQ_DELETES_PROP)
                    + Math.max(
                        0,
                        Lake.count(snapshot, SnapshotSummary.ADDED_POS_DELETES_PROP)
                            - Lake.count(snapshot, SnapshotSummary.REMOVED_POS_DELETES_PROP)))
        .sum();
  }
}
