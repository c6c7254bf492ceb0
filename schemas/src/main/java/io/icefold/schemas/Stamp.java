package io.icefold.schemas;

/**
 * When a record's change was made, for ordering records of different Kafka partitions. A part that
 * the record does not give is negative.
 *
 * @param major the first part of the position in the database's log
 * @param logMillis when the record reached Kafka
 */
public record Stamp(
    long micros, long major, long minor, long logMillis, int partition, long offset) {

  /** Commit times stray from the log's order by far less. A greater gap means a failover. */
  private static final long CLOCK_SLACK_MICROS = 60_000_000;

  /** Whether the stamp stays the same when the connector sends the change again. */
  boolean isFromSource() {
    return micros >= 0 || minor >= 0;
  }

  /** False for a tie. */
  boolean isBefore(Stamp other) {
    long gap = micros >= 0 && other.micros >= 0 ? micros - other.micros : 0;
    if (minor >= 0 && other.minor >= 0 && Math.abs(gap) < CLOCK_SLACK_MICROS) {
      if (major >= 0 && other.major >= 0 && major != other.major) {
        return major < other.major;
      }
      if (minor != other.minor) {
        return minor < other.minor;
      }
    }
    if (gap != 0) {
      return gap < 0;
    }
    return partition == other.partition ? offset < other.offset : logMillis < other.logMillis;
  }
}
