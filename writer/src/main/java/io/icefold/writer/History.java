package io.icefold.writer;

import io.icefold.commit.Progress;
import io.icefold.commit.SourcePosition;
import io.icefold.commit.TableState;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;

/** The points in a table's retained history from which a partition can be read again. */
final class History {
  /** A snapshot and the progress that it records. */
  record Point(Snapshot snapshot, Progress progress) {}

  /** Time comes first, since it survives a failover, but many changes can share one. */
  private static final Comparator<SourcePosition> SOURCE_ORDER =
      Comparator.comparingLong(SourcePosition::micros)
          .thenComparingLong(SourcePosition::major)
          .thenComparingLong(SourcePosition::minor);

  private History() {}

  /** The newest snapshot of this topic whose progress passes the test. */
  static Optional<Point> newest(TableState state, Progress current, Predicate<Progress> test) {
    List<Snapshot> snapshots = state.metadata().snapshots();
    for (int i = snapshots.size() - 1; i >= 0; i--) {
      Progress progress = Progress.recordedIn(snapshots.get(i)).orElse(null);
      if (progress != null && progress.topicId().equals(current.topicId()) && test.test(progress)) {
        return Optional.of(new Point(snapshots.get(i), progress));
      }
    }
    return Optional.empty();
  }

  /** Whether the partition had applied no streamed change at or after that position. */
  static boolean isBefore(Progress progress, int partition, SourcePosition position) {
    if (partition >= progress.partitions().size()) {
      return false;
    }
    SourcePosition mark = progress.partitions().get(partition).mark();
    return !mark.isKnown() || mark.isBefore(position);
  }

  /**
   * When the oldest snapshot was taken that a key change or a TRUNCATE among the unread records may
   * have to go back to.
   */
  static Optional<Instant> oldestNeeded(
      TableState state, Progress current, List<ChangeLog.Range> ranges) {
    return IntStream.range(0, Math.min(ranges.size(), current.partitions().size()))
        .filter(
            partition -> current.partitions().get(partition).offset() < ranges.get(partition).end())
        .mapToObj(partition -> current.partitions().get(partition).mark())
        .filter(SourcePosition::isKnown)
        .sorted(SOURCE_ORDER)
        // A partition that was long idle has an old mark, whose snapshot is gone and not needed.
        .flatMap(
            slowest ->
                newest(
                    state,
                    current,
                    earlier ->
                        earlier.partitions().stream()
                            .allMatch(
                                partition -> SOURCE_ORDER.compare(partition.mark(), slowest) <= 0))
                    .stream())
        .findFirst()
        .map(point -> Instant.ofEpochMilli(point.snapshot().timestampMillis()));
  }
}
