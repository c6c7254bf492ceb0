package io.icefold.ingest;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Which of a topic's partitions the fetcher reads, and which of those are paused. A paused
 * partition keeps what was fetched for it, so pausing takes one of a few seats. A table that gets
 * none drops its records, and fetches them again.
 */
final class Flow {
  private final Fetcher fetcher;
  private final String topic;
  private Set<Integer> reading = Set.of();
  private Set<Integer> flowing = Set.of();
  private boolean seated;

  Flow(Fetcher fetcher, String topic) {
    this.fetcher = fetcher;
    this.topic = topic;
  }

  /** Reads these partitions from these offsets, in place of the earlier ones. */
  void read(Map<Integer, Long> offsets) {
    fetcher.read(topic, offsets);
    reading = Set.copyOf(offsets.keySet());
    flowing = reading;
  }

  /** Returns whether this table has a seat now. */
  boolean takeSeat() {
    seated = seated || fetcher.seats().tryAcquire();
    return seated;
  }

  void leaveSeat() {
    if (seated) {
      seated = false;
      fetcher.seats().release();
    }
  }

  /** Pauses all other partitions. */
  void allow(Set<Integer> allowed) {
    if (!allowed.equals(flowing)) {
      reading.forEach(
          partition ->
              fetcher.setPaused(
                  new TopicPartition(topic, partition), !allowed.contains(partition)));
      flowing = allowed;
    }
  }
}
