package io.icefold.ingest;

import static java.util.Objects.requireNonNull;

import io.icefold.common.Failures;
import io.icefold.common.MemoryBudget;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one consumer that fetches every table's records, and the thread that it runs on. */
final class Fetcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

  private final Map<String, String> settings;
  private final Semaphore seats;
  private final Thread thread = Thread.currentThread();
  private final Map<String, List<TopicPartition>> assigned = new HashMap<>();
  private volatile @Nullable KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
  private volatile @Nullable String problem;

  Fetcher(Map<String, String> settings, MemoryBudget memory) {
    this.settings = settings;
    this.seats = new Semaphore(memory.waitingTables());
  }

  /** One for each table that keeps fetched records while its partitions are paused. */
  Semaphore seats() {
    return seats;
  }

  /** Starts reading these partitions at these offsets, in place of the topic's earlier ones. */
  void read(String topic, Map<Integer, Long> offsets) {
    // Dropping the partitions first also drops what was fetched from their old positions.
    if (assigned.remove(topic) != null) {
      assign();
    }
    if (!offsets.isEmpty()) {
      assigned.put(
          topic,
          offsets.keySet().stream()
              .map(partition -> new TopicPartition(topic, partition))
              .toList());
      assign();
      offsets.forEach(
          (partition, offset) -> consumer().seek(new TopicPartition(topic, partition), offset));
    }
  }

  private void assign() {
    consumer().assign(assigned.values().stream().flatMap(List::stream).toList());
  }

  private KafkaConsumer<ByteBuffer, ByteBuffer> consumer() {
    if (consumer == null) {
      consumer = new KafkaConsumer<>(KafkaSettings.reader(settings));
    }
    return requireNonNull(consumer);
  }

  void setPaused(TopicPartition partition, boolean paused) {
    if (paused) {
      consumer().pause(List.of(partition));
    } else {
      consumer().resume(List.of(partition));
    }
  }

  /** Waits for records, or until woken, and gives them to their tables. */
  void poll(Duration most, Map<String, TableTask> tasks) {
    if (assigned.isEmpty()) {
      LockSupport.parkNanos(most.toNanos());
      return;
    }
    try {
      ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer().poll(most);
      records
          .nextOffsets()
          .forEach(
              (partition, next) ->
                  requireNonNull(tasks.get(partition.topic()))
                      .receive(partition.partition(), records.records(partition), next.offset()));
      problem = records.isEmpty() ? problem : null;
    } catch (WakeupException e) {
      // Some work has ended.
    } catch (InvalidOffsetException e) {
      // Opening the table again finds out, and says, what happened to the records.
      e.partitions()
          .forEach(partition -> requireNonNull(tasks.get(partition.topic())).fetchFailed(e));
    } catch (TopicAuthorizationException e) {
      e.unauthorizedTopics().stream()
          .map(tasks::get)
          .filter(Objects::nonNull)
          .forEach(task -> task.fetchFailed(e));
    } catch (KafkaException e) {
      String message = "Cannot fetch from Kafka: " + Failures.describe(e) + "; retrying.";
      if (problem == null) {
        LOG.warn(message);
      }
      problem = message;
      LockSupport.parkNanos(most.toNanos());
    }
  }

  /** Why fetching fails just now, if so. */
  @Nullable String problem() {
    return problem;
  }

  /** From any thread: ends the present or the next wait. */
  void wake() {
    KafkaConsumer<ByteBuffer, ByteBuffer> current = consumer;
    if (current != null) {
      current.wakeup();
    }
    LockSupport.unpark(thread);
  }

  @Override
  public void close() {
    KafkaConsumer<ByteBuffer, ByteBuffer> current = consumer;
    consumer = null;
    if (current != null) {
      Cluster.closeAtOnce(current);
    }
  }
}
