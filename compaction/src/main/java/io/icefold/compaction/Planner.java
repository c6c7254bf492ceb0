package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.deletes.PartitionId;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.StoredFile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Follows a table's partitions from snapshot to snapshot, and asks the policy about each. */
final class Planner {
  /** Several partitions share a commit, up to this many input files or about one target size. */
  private static final int FILES_PER_COMMIT = 2000;

  /** One commit's worth of rewriting; each list holds files of one partition. */
  record Plan(List<List<StoredFile>> groups, String reason, boolean lasting) {}

  private record Watched(long newestSequenceNumber, long deadRows, Instant changed) {}

  private Map<PartitionId, Watched> watched = Map.of();

  /** Null when there is nothing to do. */
  @Nullable Plan next(
      SnapshotFiles snapshot, Pace pace, Instant now, Predicate<StoredFile> mustGo) {
    Map<PartitionId, List<StoredFile>> partitions = new LinkedHashMap<>();
    snapshot
        .data()
        .values()
        .forEach(
            file ->
                partitions.computeIfAbsent(file.partition(), id -> new ArrayList<>()).add(file));
    // While a data file of their commit is there, no rewrite can make Iceberg drop equality
    // deletes.
    Set<Long> unfolded = snapshot.equalityCommits();
    RewritePolicy policy = new RewritePolicy(FileLayout.targetBytes(snapshot.table()), pace);
    Map<PartitionId, Watched> seen = new HashMap<>();
    List<RewritePolicy.Pick> picks = new ArrayList<>();
    partitions.forEach(
        (id, files) -> {
          Watched partition = watch(id, files, now);
          seen.put(id, partition);
          Duration quiet =
              unfolded.isEmpty() ? Duration.between(partition.changed(), now) : Duration.ZERO;
          boolean mayBeSettled = pace == Pace.FULL || quiet.compareTo(RewritePolicy.QUIET) >= 0;
          Set<String> overlapping =
              mayBeSettled && files.size() > 1 ? Overlaps.among(snapshot.table(), files) : Set.of();
          List<FileStats> free =
              files.stream()
                  .filter(file -> !unfolded.contains(file.sequenceNumber()))
                  .map(
                      file ->
                          describe(file, overlapping.contains(file.location()), mustGo.test(file)))
                  .toList();
          RewritePolicy.Pick pick = policy.pick(free, quiet);
          if (pick != null) {
            picks.add(pick);
          }
        });
    watched = seen;
    return picks.isEmpty() ? null : bestOf(picks, snapshot);
  }

  private Watched watch(PartitionId id, List<StoredFile> files, Instant now) {

    long newest =
        files.stream()
            .filter(file -> !Rewriter.wrote(file))
            .mapToLong(StoredFile::sequenceNumber)
            .max()
            .orElse(-1);
    long dead = files.stream().mapToLong(StoredFile::deadRows).sum();
    Watched before = watched.get(id);
    boolean changed =
        before == null || newest > before.newestSequenceNumber() || dead > before.deadRows();
    return new Watched(
        before == null ? newest : Math.max(newest, before.newestSequenceNumber()),
        dead,
        before == null || changed ? now : before.changed());
  }

  private static FileStats describe(StoredFile file, boolean overlaps, boolean mustGo) {
    DataFile data = file.data();
    return new FileStats(
        file.location(),
        FileLayout.run(data),
        data.fileSizeInBytes(),
        data.recordCount(),
        file.deadRows(),
        file.positionDeletes().size(),
        overlaps,
        mustGo);
  }

  private static Plan bestOf(List<RewritePolicy.Pick> picks, SnapshotFiles snapshot) {
    picks.sort(Comparator.comparing(RewritePolicy.Pick::gain).reversed());
    RewritePolicy.Pick best = picks.get(0);
    List<List<StoredFile>> groups = new ArrayList<>();
    long bytes = 0;
    int files = 0;
    for (RewritePolicy.Pick pick : picks) {
      if (bytes < FileLayout.TARGET_BYTES_OF_NEW_TABLES
          && files < FILES_PER_COMMIT
          && pick.lasting() == best.lasting()) {
        groups.add(
            pick.files().stream()
                .map(file -> requireNonNull(snapshot.data().get(file.location())))
                .toList());
        bytes += pick.liveBytes();
        files += pick.files().size();
      }
    }
    String others = groups.size() > 1 ? ", and " + (groups.size() - 1) + " more partitions" : "";
    return new Plan(groups, best.reason() + others, best.lasting());
  }
}
