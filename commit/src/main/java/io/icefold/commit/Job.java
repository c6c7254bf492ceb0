package io.icefold.commit;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One piece of work that ends in at most one commit. It names the files written for it, remembers
 * every attempt, and on closing deletes what it can prove that no snapshot will ever name.
 */
public final class Job implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);

  private record Attempt(long sequenceNumber, long snapshotId, Set<String> files) {}

  private final TableStore store;
  private final long startedMillis;
  private final String id;
  private final Set<String> created = ConcurrentHashMap.newKeySet();
  private final AtomicInteger fileCount = new AtomicInteger();
  private final List<Attempt> attempts = new ArrayList<>();
  private @Nullable Attempt landed;

  Job(TableStore store, long startedMillis, long id) {
    this.store = store;
    this.startedMillis = startedMillis;
    this.id = HexFormat.of().toHexDigits(id);
  }

  /** A new file in the table's data location, whose name ends in the suffix. */
  public OutputFile newFile(PartitionSpec spec, @Nullable StructLike partition, String suffix) {
    Table table = store.current().table();
    String name = name(fileCount.incrementAndGet() + suffix);
    LocationProvider locations = table.locationProvider();
    String location =
        spec.isUnpartitioned() || partition == null
            ? locations.newDataLocation(name)
            : locations.newDataLocation(spec, partition, name);
    return table.io().newOutputFile(track(location));
  }

  String name(String rest) {
    return new FileName(FileName.tableTag(store.uuid()), startedMillis, id, rest).toString();
  }

  String track(String location) {
    created.add(location);
    return location;
  }

  /** Returns once every file that the job has closed is in the storage. */
  void awaitUploads() {
    if (store.current().table().io() instanceof BackgroundUploads storage) {
      storage.awaitUploads(created);
    }
  }

  long startedMillis() {
    return startedMillis;
  }

  /** From here on the catalog may apply this snapshot at any time, whatever it replies. */
  void sending(Snapshot snapshot, Set<String> files) {
    attempts.add(new Attempt(snapshot.sequenceNumber(), snapshot.snapshotId(), files));
  }

  void lastAttemptLanded() {
    landed = attempts.isEmpty() ? null : attempts.get(attempts.size() - 1);
  }

  boolean landedIn(TableMetadata metadata) {
    for (Attempt attempt : attempts) {
      if (metadata.snapshot(attempt.snapshotId()) != null) {
        landed = attempt;
      }
    }
    return landed != null;
  }

  /** Whether an attempt may have landed and since expired, and its files been deleted with it. */
  boolean mayHaveExpiredFrom(TableMetadata metadata) {
    return attempts.stream()
        .anyMatch(
            attempt ->
                attempt.sequenceNumber() > 0
                    && attempt.sequenceNumber() <= metadata.lastSequenceNumber()
                    && !isLost(attempt));
  }

  @Override
  public void close() {
    Set<String> unused = new HashSet<>(created);
    for (Attempt attempt : attempts) {
      if (!isLost(attempt)) {
        unused.removeAll(attempt.files());
      }
    }
    try {
      FileRemoval.delete(store.current().table().io(), unused);
    } catch (RuntimeException e) {
      LOG.debug("Left {} unused files to orphan removal", unused.size(), e);
    }
  }

  /** A sequence number is given once, so whoever else holds it has beaten the attempt for good. */
  private boolean isLost(Attempt attempt) {
    if (attempt.sequenceNumber() == 0) {
      return false; // Format version 1 numbers nothing.
    }
    if (landed != null && landed.sequenceNumber() == attempt.sequenceNumber()) {
      return landed.snapshotId() != attempt.snapshotId();
    }
    for (Snapshot snapshot : store.current().table().snapshots()) {
      if (snapshot.sequenceNumber() == attempt.sequenceNumber()) {
        return snapshot.snapshotId() != attempt.snapshotId();
      }
    }
    return false;
  }
}
