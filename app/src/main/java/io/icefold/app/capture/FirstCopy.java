package io.icefold.app.capture;

import io.debezium.snapshot.mode.InitialSnapshotter;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Debezium's initial snapshot, safe to interrupt. By itself a second attempt follows the log from
 * its own start, so a row that the first attempt sent, and that was deleted in between, would live
 * on. This one follows the log from the start of the first attempt.
 */
public final class FirstCopy extends InitialSnapshotter {
  static final String NAME = "icefold";

  private volatile boolean copying;

  /**
   * MySQL's start must be stored. PostgreSQL's slot holds it; given a stored position as well,
   * Debezium would replay the log before it copies, and on a quiet database wait for ever.
   */
  static boolean mayStorePosition(SourceRecord record) {
    Map<String, ?> position = record.sourceOffset();
    return !(position.containsKey("lsn")
        && Boolean.FALSE.equals(position.get("snapshot_completed")));
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean shouldSnapshotData(boolean offsetExists, boolean snapshotInProgress) {
    copying = super.shouldSnapshotData(offsetExists, snapshotInProgress);
    return copying;
  }

  @Override
  public boolean shouldStreamEventsStartingFromSnapshot() {
    return !copying;
  }
}
