package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.commit.Progress;
import io.icefold.deletes.PartitionId;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.DeleteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** Checks every commit and every deletion of a file, whoever makes it. */
final class Invariants {
  private final CatalogServer catalog;
  private final Storage storage;
  private final MemoryLog log;
  private final Shape shape;
  private final DeleteMode mode;
  private final GenericScan scan = new GenericScan();
  private final Map<String, Set<String>> filesUnder = new HashMap<>();
  private final Map<Long, Double> deadShares = new HashMap<>();
  private Set<String> named = Set.of();
  private String lastChecked = "";
  private @Nullable AssertionError broken;

  /** How many writers may each have left equality deletes. */
  int writers = 1;

  Invariants(CatalogServer catalog, Storage storage, MemoryLog log, Shape shape, DeleteMode mode) {
    this.catalog = catalog;
    this.storage = storage;
    this.log = log;
    this.shape = shape;
    this.mode = mode;
    catalog.onCommit = () -> note(this::checkCommit);
    storage.onDelete =
        location ->
            note(
                () ->
                    assertThat(named.contains(location))
                        .as("%s is deleted while the table names it", location)
                        .isFalse());
  }

  /** The code under test catches much, so a failure is also kept for {@link #verify}. */
  private void note(Runnable check) {
    try {
      check.run();
    } catch (AssertionError | RuntimeException e) {
      broken =
          broken != null
              ? broken
              : new AssertionError("At commit " + catalog.commits() + ": " + e.getMessage(), e);
      throw broken;
    }
  }

  void verify() {
    if (broken != null) {
      throw new AssertionError(broken.getMessage(), broken);
    }
  }

  /** The files that the table's metadata and its retained snapshots name. */
  Set<String> named() {
    return named;
  }

  private void checkCommit() {
    Table table = catalog.table();
    named = namedBy(table);
    assertThat(named.stream().filter(location -> !storage.locations().contains(location)))
        .as("named files that are missing")
        .isEmpty();
    Snapshot head = table.currentSnapshot();
    String version =
        head == null ? lastChecked : head.snapshotId() + ":" + table.schema().schemaId();
    if (!version.equals(lastChecked)) {
      lastChecked = version;
      List<FileScanTask> tasks = GenericScan.plan(table);
      checkRows(table, tasks);
      checkReadBound(table, tasks);
    }
  }

  private Set<String> namedBy(Table table) {
    Set<String> files = new HashSet<>();
    files.add(catalog.metadata().metadataFileLocation());
    for (Snapshot snapshot : table.snapshots()) {
      if (!filesUnder.containsKey(snapshot.manifestListLocation())) {
        Set<String> under = new HashSet<>(Set.of(snapshot.manifestListLocation()));
        snapshot
            .allManifests(table.io())
            .forEach(
                manifest ->
                    under.addAll(
                        filesUnder.computeIfAbsent(
                            manifest.path(), path -> filesIn(table, manifest))));
        filesUnder.put(snapshot.manifestListLocation(), under);
      }
      files.addAll(filesUnder.get(snapshot.manifestListLocation()));
    }
    return files;
  }

  private Set<String> filesIn(Table table, ManifestFile manifest) {
    Set<String> files = new HashSet<>(Set.of(manifest.path()));
    try (CloseableIterable<? extends ContentFile<?>> live =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      for (ContentFile<?> file : live) {
        files.add(file.location());
        boolean allowed =
            switch (file.content()) {
              case EQUALITY_DELETES -> mode == DeleteMode.EQUALITY && !shape.append();
              case POSITION_DELETES -> mode != DeleteMode.COPY_ON_WRITE && !shape.append();
              default -> true;
            };
        assertThat(allowed).as("%s in mode %s", file.content(), mode).isTrue();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  private void checkRows(Table table, List<FileScanTask> tasks) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (FileScanTask task : tasks) {
      PartitionKey partition = new PartitionKey(task.spec(), table.schema());
      InternalRecordWrapper internal = new InternalRecordWrapper(table.schema().asStruct());
      for (Record record : scan.live(table, task)) {
        rows.add(GenericScan.values(table.schema(), record));
        partition.partition(internal.wrap(record));
        if (!PartitionId.of(task.spec().specId(), partition).equals(PartitionId.of(task.file()))) {
          throw new AssertionError(
              record + " is not in the partition of " + task.file().location());
        }
      }
    }
    assertSameRows(rows, expectedRows(table));
  }

  List<Map<String, Object>> expectedRows(Table table) {
    return Model.rows(
        log,
        Progress.of(table).orElseThrow(),
        shape.at(table.properties().get(TableSchema.HISTORY_PROPERTY)));
  }

  static void assertSameRows(List<Map<String, Object>> actual, List<Map<String, Object>> expected) {
    Map<Map<String, Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    assertThat(surplus).as("rows too many (1) or missing (-1)").isEmpty();
  }

  private void checkReadBound(Table table, List<FileScanTask> tasks) {
    long equalityCommits =
        tasks.stream()
            .flatMap(task -> task.deletes().stream())
            .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
            .map(DeleteFile::dataSequenceNumber)
            .distinct()
            .count();
    assertThat(equalityCommits)
        .as("commits with equality deletes")
        .isLessThanOrEqualTo(4L * writers);

    Snapshot head = table.currentSnapshot();
    long stored = tasks.stream().mapToLong(task -> task.file().recordCount()).sum();
    long dead = tasks.stream().mapToLong(task -> scan.deadByPosition(table, task)).sum();
    deadShares.put(head.snapshotId(), stored == 0 ? 0 : (double) dead / stored);
    if (Progress.recordedIn(head).isPresent() && !head.summary().containsKey("icefold.action")) {
      assertThat(deadShares.getOrDefault(head.parentId(), 0.0))
          .as("the share of dead rows that a batch was added to")
          .isLessThanOrEqualTo(1.0 / 3);
    }
  }
}
