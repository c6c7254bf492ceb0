package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.commit.FileChanges;
import io.icefold.commit.Job;
import io.icefold.commit.TableState;
import io.icefold.deletes.DeadRows;
import io.icefold.deletes.DeleteCaches;
import io.icefold.deletes.PositionDeleteWriter;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.StoredFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/**
 * One rewrite commit. Its outputs count as of the snapshot that it read, so equality deletes that
 * came later still apply to them, and positions that were deleted meanwhile are carried over.
 */
final class Rewrite implements AutoCloseable {
  private record Group(List<Rewriter.Input> inputs, RowMap rows, List<DataFile> outputs) {}

  private final Snapshot read;
  private final SnapshotFiles planned;
  private final DeadRows deadRows;
  private final PositionEdits edits;
  private final List<Group> groups = new ArrayList<>();

  Rewrite(SnapshotFiles planned, DeleteCaches caches, Job job) {
    this.planned = planned;
    this.read = requireNonNull(planned.snapshot());
    this.deadRows = new DeadRows(caches);
    this.edits = new PositionEdits(caches, job);
  }

  /** Rewrites each list, which holds files of one partition. */
  void write(Rewriter rewriter, List<List<StoredFile>> lists) {
    Map<String, RoaringBitmap> dead =
        deadRows.in(planned, lists.stream().flatMap(List::stream).toList());
    for (List<StoredFile> files : lists) {
      List<Rewriter.Input> inputs =
          files.stream()
              .map(file -> new Rewriter.Input(file, requireNonNull(dead.get(file.location()))))
              .toList();
      Group group = new Group(inputs, new RowMap(inputs), new ArrayList<>());
      groups.add(group);
      group.outputs().addAll(rewriter.rewrite(inputs, group.rows()::restart));
    }
  }

  long sequenceNumber() {
    return read.sequenceNumber();
  }

  /** The changes to commit on this state. Groups that somebody else has rewritten are left out. */
  FileChanges on(TableState state, SnapshotFiles now) {
    FileChanges changes = FileChanges.none();
    if (!state.descendsFrom(read.snapshotId())) {
      return changes;
    }
    List<Group> valid =
        groups.stream()
            .filter(
                group ->
                    group.inputs().stream()
                        .allMatch(input -> now.data().containsKey(input.file().location())))
            .toList();
    List<StoredFile> inputs =
        valid.stream()
            .flatMap(group -> group.inputs().stream())
            .map(input -> requireNonNull(now.data().get(input.file().location())))
            .toList();
    for (StoredFile input : inputs) {
      changes.removedData().add(input.data());
      changes.removedDeletes().addAll(input.positionDeletes());
    }
    List<DeleteFile> unprotected = unprotected(now, inputs);
    changes.removedDeletes().addAll(unprotected);
    Map<String, RoaringBitmap> dead = deadRows.in(now, inputs, unprotected);
    List<PositionDeleteWriter.Target> carried = new ArrayList<>();
    for (Group group : valid) {
      changes.addedData().addAll(group.outputs());
      carried.addAll(group.rows().carryOver(dead, group.outputs()));
    }
    if (!carried.isEmpty() && changes.removedDeletes().isEmpty()) {
      // Another writer's shared delete file came in, and Iceberg lets a rewrite only replace
      // deletes.
      return FileChanges.none();
    }
    edits.add(now.table(), carried, changes);
    return changes;
  }

  /**
   * Iceberg drops the equality deletes that are older than every data file that survives, without
   * regard to the files being added. What such deletes match is carried over like any position.
   */
  private List<DeleteFile> unprotected(SnapshotFiles now, List<StoredFile> inputs) {
    Set<String> removed = inputs.stream().map(StoredFile::location).collect(Collectors.toSet());
    long oldestSurvivor =
        now.data().values().stream()
            .filter(file -> !removed.contains(file.location()))
            .mapToLong(StoredFile::sequenceNumber)
            .min()
            .orElse(Long.MAX_VALUE);
    return now.equalityDeletes().stream()
        .filter(
            deletes ->
                deletes.dataSequenceNumber() > read.sequenceNumber()
                    && deletes.dataSequenceNumber() < oldestSurvivor)
        .toList();
  }

  @Override
  public void close() {
    groups.forEach(group -> group.rows().close());
  }
}
