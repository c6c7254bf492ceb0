package io.icefold.compaction;

import io.icefold.deletes.SnapshotReader;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;

/** Walks the files that snapshots name, reading each manifest once. */
final class Reachable {
  private final Table table;
  private final Set<String> manifestsSeen = new HashSet<>();

  Reachable(Table table) {
    this.table = table;
  }

  /**
   * Reports the snapshot's files, but for those under a manifest that an earlier call has walked.
   */
  void walk(Snapshot snapshot, Consumer<String> locations) {
    if (snapshot.manifestListLocation() != null) {
      locations.accept(snapshot.manifestListLocation());
    }
    for (ManifestFile manifest : snapshot.allManifests(table.io())) {
      if (manifestsSeen.add(manifest.path())) {
        locations.accept(manifest.path());
        SnapshotReader.liveFiles(table, manifest, Set.of())
            .forEach(file -> locations.accept(file.location()));
      }
    }
  }

  static Set<String> statistics(Table table) {
    return Stream.concat(
            table.statisticsFiles().stream().map(StatisticsFile::path),
            table.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path))
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** Writers spell one location in several ways, so files are told apart by their names. */
  static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
