package io.icefold.deletes;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The live files of one snapshot.
 *
 * @param table the table's metadata as of reading
 * @param data by location
 * @param equalityDeletes oldest first
 * @param sharedPositionDeletes position delete files of other writers that cover several data files
 * @param danglingDeletes position deletes whose data file is gone
 */
public record SnapshotFiles(
    Table table,
    @Nullable Snapshot snapshot,
    Map<String, StoredFile> data,
    List<DeleteFile> equalityDeletes,
    List<DeleteFile> sharedPositionDeletes,
    List<DeleteFile> danglingDeletes) {

  /** The delete files that a fold removes. */
  public List<DeleteFile> unfolded() {
    return Stream.of(equalityDeletes, sharedPositionDeletes, danglingDeletes)
        .flatMap(List::stream)
        .toList();
  }

  public boolean hasUnfolded() {
    return !equalityDeletes.isEmpty()
        || !sharedPositionDeletes.isEmpty()
        || !danglingDeletes.isEmpty();
  }

  /** Every position delete file and deletion vector. */
  public List<DeleteFile> positionDeletes() {
    List<DeleteFile> all = new ArrayList<>(sharedPositionDeletes);
    all.addAll(danglingDeletes);
    data.values().forEach(file -> all.addAll(file.positionDeletes()));
    return all;
  }

  /** The sequence numbers of the commits whose equality deletes are not folded yet. */
  public Set<Long> equalityCommits() {
    return equalityDeletes.stream().map(DeleteFile::dataSequenceNumber).collect(Collectors.toSet());
  }
}
