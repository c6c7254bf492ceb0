package io.icefold.ingest;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Which of a topic's partitions the fetcher reads, and which of those are paused. */
final class Flow {
  private final Fetcher fetcher;
  private final String topic;
  private Set<Integer> reading = Set.of();
  private Set<Integer> flowing = Set.of();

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

  /** Pauses all other partitions. */
  void allow(Set<Integer> allowed) {
    if (!allowed.equals(flowing)) {
      reading.forEach(partition -> fetcher.setPaused(new TopicPartition(topic, partition), !allowed.contains(partition)));
      flowing = allowed;
    }
  }
}
