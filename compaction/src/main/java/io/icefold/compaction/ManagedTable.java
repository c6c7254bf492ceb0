package io.icefold.compaction;

import io.icefold.commit.TableState;
import io.icefold.commit.TableStore;
import io.icefold.deletes.DeleteCaches;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.SnapshotReader;
import io.icefold.deletes.StoredFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** An open table: the way to commit to it, and its files as last seen. */
public final class ManagedTable {
  private final TableStore store;
  private final Workspace workspace;
  private final SnapshotReader reader = new SnapshotReader();
  private @Nullable SnapshotFiles last;
  private volatile TableStats stats = TableStats.EMPTY;

  public ManagedTable(Table table, String name, String branch, Workspace workspace) {
    this.store = new TableStore(table, name, branch, workspace.clock(), workspace.random());
    this.workspace = workspace;
  }

  public TableStore store() {
    return store;
  }

  public Workspace workspace() {
    return workspace;
  }

  public DeleteCaches caches() {
    return workspace.caches();
  }

  /** The files of the state last seen. */
  public SnapshotFiles files() {
    return files(store.current());
  }

  public synchronized SnapshotFiles files(TableState state) {
    SnapshotFiles files = reader.read(state.table(), state.snapshot());
    if (last == null
        || sequenceNumber(files) != sequenceNumber(last)
        || files.data().size() != last.data().size()) {
      if (last != null && sequenceNumber(files) > sequenceNumber(last)) {
        forgetRemoved(last, files);
      }
      last = files;
      stats = TableStats.of(files);
    }
    return files;
  }

  /** The figures of the files last listed; never blocks. */
  public TableStats stats() {
    return stats;
  }

  private static long sequenceNumber(SnapshotFiles files) {
    return files.snapshot() == null ? -1 : files.snapshot().sequenceNumber();
  }

  private void forgetRemoved(SnapshotFiles before, SnapshotFiles after) {
    Set<String> removed = new HashSet<>();
    List<DeleteFile> superseded = new ArrayList<>();
    for (StoredFile file : before.data().values()) {
      StoredFile now = after.data().get(file.location());
      if (now == null) {
        removed.add(file.location());
      }
      if (now == null || now.deadRows() != file.deadRows()) {
        superseded.addAll(file.positionDeletes());
      }
    }
    caches().locator().forget(removed);
    caches().positions().forget(superseded);
  }
}
