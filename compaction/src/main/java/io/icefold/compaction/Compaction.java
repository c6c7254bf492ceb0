package io.icefold.compaction;

import io.icefold.commit.TableStore;
import io.icefold.common.MemoryBudget;
import io.icefold.deletes.StoredFile;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Compacts any Iceberg table once, whoever wrote it. */
public final class Compaction {
  private Compaction() {}

  /**
   * Folds, rewrites until nothing is due, and keeps house.
   *
   * @param full whether to leave no delete file, and every partition in one sorted run
   * @param purgeColumns names the columns whose values a full compaction removes
   */
  public static void runOnce(
      Table table,
      CompactionSettings settings,
      boolean full,
      Predicate<String> purgeColumns,
      Consumer<CompactionReport> progress) {
    try (Workspace workspace =
        new Workspace(MemoryBudget.ofThisProcess(), InstantSource.system())) {
      ManagedTable managed =
          new ManagedTable(table, table.name(), SnapshotRef.MAIN_BRANCH, workspace);
      Compactor compactor = new Compactor(managed, settings, progress);
      Map<Integer, Reshape.Feed> purged = full ? purge(managed.store(), purgeColumns) : Map.of();
      Set<String> original = managed.files().data().keySet();
      Predicate<StoredFile> mustGo =
          file ->
              full
                  && original.contains(file.location())
                  && (!purged.isEmpty() || isUnsorted(table, file));
      compactor.fold();
      // Beside a live writer there is always more to do, so the work ends with the files first
      // seen.
      while (hasAny(managed, original)
          && compactor.rewrite(full ? Pace.FULL : Pace.LIVE, purged, false, mustGo)) {
        compactor.fold();
      }
      compactor.housekeeping().runNow();
    }
  }

  private static boolean hasAny(ManagedTable table, Set<String> locations) {
    return table.files().data().keySet().stream().anyMatch(locations::contains);
  }

  private static boolean isUnsorted(Table table, StoredFile file) {
    return table.sortOrder().isSorted() && !FileLayout.claimsOrder(table, file.data());
  }

  private static Map<Integer, Reshape.Feed> purge(
      TableStore store, Predicate<String> purgeColumns) {
    Schema schema = store.current().table().schema();
    Map<Integer, Reshape.Feed> feeds = new HashMap<>();
    for (NestedField column : schema.columns()) {
      if (purgeColumns.test(column.name())
          && !schema.identifierFieldIds().contains(column.fieldId())) {
        feeds.put(column.fieldId(), new Reshape.Feed(null, value -> null));
        if (column.isRequired()) {
          store.commit(
              draft -> draft.table().updateSchema().makeColumnOptional(column.name()).commit());
        }
      }
    }
    return feeds;
  }
}
