package io.icefold.compaction;

import io.icefold.commit.Draft;
import io.icefold.commit.TableState;
import io.icefold.commit.TableStore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/**
 * Manifests go on listing the files that were removed, with column bounds that can hold deleted
 * values. Where no later commit happens to rewrite them, this does.
 */
final class RemovedEntries {
  private static final String REASON = "manifests hold the bounds of removed files";

  private RemovedEntries() {}

  static void drop(TableStore store) {
    commitIf(
        store,
        manifest -> manifest.content() == ManifestContent.DATA,
        Draft::dropRemovedDataEntries);
    // A delete manifest with live entries is rewritten when their rows are purged.
    commitIf(
        store,
        manifest -> !manifest.hasAddedFiles() && !manifest.hasExistingFiles(),
        Draft::dropEmptyManifests);
  }

  private static void commitIf(
      TableStore store, Predicate<ManifestFile> kind, Consumer<Draft> edit) {
    TableState state = store.current();
    Snapshot head = state.snapshot();
    if (head != null
        && head.allManifests(state.table().io()).stream()
            .anyMatch(kind.and(ManifestFile::hasDeletedFiles))) {
      store.commit(draft -> edit.accept(draft.describe("purge", REASON)));
    }
  }
}
