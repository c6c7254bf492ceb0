package io.icefold.commit;

import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** One branch of a table at one moment. It never changes. */
public final class TableState {
  private final TableMetadata metadata;
  private final String branch;
  private final Table table;
  private volatile @Nullable Progress progress;

  TableState(String name, TableOperations real, TableMetadata metadata, String branch) {
    this.metadata = metadata;
    this.branch = branch;
    this.table =
        new MemoryOperations(real, metadata, real.temp(metadata)::metadataFileLocation)
            .asTable(name);
  }

  /** For reading only. */
  public Table table() {
    return table;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** The branch's head, or null before its first commit. */
  public @Nullable Snapshot snapshot() {
    SnapshotRef head = metadata.ref(branch);
    return head == null ? null : metadata.snapshot(head.snapshotId());
  }

  /**
   * Empty when icefold has never written the branch.
   *
   * @throws io.icefold.common.IcefoldException when it cannot be proved
   */
  public Optional<Progress> progress() {
    Progress known = progress;
    if (known == null) {
      known = ProgressLookup.resolve(table.name(), metadata, branch).orElse(null);
      progress = known;
    }
    return Optional.ofNullable(known);
  }

  /** Whether icefold committed the branch's head, with its progress record. */
  public boolean isStamped() {
    Snapshot head = snapshot();
    return head != null && ProgressLookup.stamp(head) != null;
  }

  /** Whether the branch provably leads from that snapshot to its head. */
  public boolean descendsFrom(long snapshotId) {
    Snapshot head = snapshot();
    return head != null
        && (head.snapshotId() == snapshotId
            || SnapshotUtil.isParentAncestorOf(table, head.snapshotId(), snapshotId));
  }

  /** No job that began before this time can commit, so its files are safe to remove. */
  public long sweptBeforeMillis() {
    return metadata.propertyAsLong(Draft.SWEPT_BEFORE, 0);
  }

  public String branch() {
    return branch;
  }
}
