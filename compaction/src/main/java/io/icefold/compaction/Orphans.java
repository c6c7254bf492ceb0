package io.icefold.compaction;

import io.icefold.commit.FileName;
import io.icefold.commit.FileRemoval;
import io.icefold.commit.TableState;
import io.icefold.commit.TableStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Removes the files that no snapshot names or ever will. Age alone proves nothing about a frozen
 * writer, so before a file of ours goes, a commit fences out the job that wrote it.
 */
final class Orphans {
  private final TableStore store;
  private final Instant oursBefore;
  private final @Nullable Instant foreignBefore;

  /** Files that icefold did not name stay when {@code foreignBefore} is null. */
  Orphans(TableStore store, Instant oursBefore, @Nullable Instant foreignBefore) {
    this.store = store;
    this.oursBefore = oursBefore;
    this.foreignBefore = foreignBefore;
  }

  /** Returns how many files it deleted. */
  int remove() {
    Table table = store.refresh().table();
    if (!(table.io() instanceof SupportsPrefixOperations storage)) {
      return 0;
    }
    Map<String, List<String>> candidates = new HashMap<>();
    for (String folder : folders(table)) {
      for (FileInfo file : storage.listPrefix(folder)) {
        if (isOld(table, file)) {
          candidates
              .computeIfAbsent(Reachable.name(file.location()), name -> new ArrayList<>())
              .add(file.location());
        }
      }
    }
    dropNamed(store.refresh(), candidates);
    candidates.values().removeIf(locations -> !mayGo(table, locations.get(0)));
    if (candidates.isEmpty()) {
      return 0;
    }
    store.commit(
        draft ->
            draft
                .describe("sweep", candidates.size() + " orphan files")
                .sweepBefore(
                    Math.max(oursBefore.toEpochMilli(), draft.base().sweptBeforeMillis())));
    dropNamed(store.refresh(), candidates);
    Set<String> orphans =
        candidates.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    FileRemoval.delete(table.io(), orphans);
    return orphans.size();
  }

  private static Set<String> folders(Table table) {
    Map<String, String> properties = table.properties();
    return Stream.of(
            properties.getOrDefault(
                TableProperties.WRITE_DATA_LOCATION, table.location() + "/data"),
            properties.getOrDefault(
                TableProperties.WRITE_METADATA_LOCATION, table.location() + "/metadata"))
        .map(folder -> folder.endsWith("/") ? folder : folder + "/")
        .collect(Collectors.toSet());
  }

  private boolean isOld(Table table, FileInfo file) {
    if (file.createdAtMillis() <= 0) {
      return false;
    }
    FileName name = FileName.parse(file.location());
    if (name != null) {
      return name.belongsTo(table) && name.startedMillis() < oursBefore.toEpochMilli();
    }
    Instant before =
        isMetadata(file.location()) && foreignBefore == null ? oursBefore : foreignBefore;
    return before != null
        && file.createdAtMillis() < before.toEpochMilli()
        && !file.location().endsWith("version-hint.text");
  }

  private static boolean isMetadata(String location) {
    return location.endsWith(".metadata.json");
  }

  /**
   * A commit that lost its race leaves a metadata file. It is the table's to remove if it has the
   * table's UUID and the table keeps no metadata beyond its log.
   */
  private boolean mayGo(Table table, String location) {
    if (!isMetadata(location) || foreignBefore != null) {
      return true;
    }
    if (!PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
      return false;
    }
    try {
      return table.uuid().toString().equals(TableMetadataParser.read(table.io(), location).uuid());
    } catch (RuntimeException e) {
      return false; // Unreadable, so nobody can say whose it is.
    }
  }

  private static void dropNamed(TableState state, Map<String, List<String>> candidates) {
    Consumer<String> named = location -> candidates.remove(Reachable.name(location));
    TableMetadata metadata = state.metadata();
    named.accept(metadata.metadataFileLocation());
    metadata.previousFiles().forEach(entry -> named.accept(entry.file()));
    Reachable.statistics(state.table()).forEach(named);
    Reachable reachable = new Reachable(state.table());
    // Oldest first: old files are mostly theirs, so the walk seldom goes far.
    for (Snapshot snapshot : metadata.snapshots()) {
      if (candidates.isEmpty()) {
        return;
      }
      reachable.walk(snapshot, named);
    }
  }
}
