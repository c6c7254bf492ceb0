package io.icefold.ingest;

import static java.util.Objects.requireNonNull;

import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This instance's place in the consumer group, on a thread of its own. The group only shares out
 * partitions: another consumer fetches them, so a rebalance never holds up the ones that stay.
 */
final class Membership implements ConsumerRebalanceListener {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(5);
  private static final Duration RIVAL_CHECKS_FOR = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration LEAVE = Duration.ofSeconds(3);

  /** What the membership needs of the rest of the process. */
  interface Host {
    void discovered(Topics topics);

    /** With {@code handOver}, returns when what was read from other partitions is committed. */
    void assigned(Set<TopicPartition> partitions, boolean handOver);

    List<TableView> tables();

    void fail(IcefoldException cause);
  }

  private final Cluster cluster;
  private final Discovery discovery;
  private final Host host;
  private final Rivals rivals;
  private final Set<TopicPartition> held = new HashSet<>();
  private final Map<TopicPartition, OffsetAndMetadata> reported = new HashMap<>();
  private final CountDownLatch leaving = new CountDownLatch(1);
  private final Thread thread = new Thread(this::run, "icefold-group");
  private final Instant started = Instant.now();
  private Instant nextDiscovery = started;
  private volatile @Nullable KafkaConsumer<ByteBuffer, ByteBuffer> member;
  private volatile @Nullable String problem;

  Membership(Cluster cluster, Discovery discovery, Host host) {
    this.cluster = cluster;
    this.discovery = discovery;
    this.host = host;
    this.rivals = new Rivals(cluster);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Why Kafka cannot be used just now, if so. */
  @Nullable String problem() {
    return problem;
  }

  private void run() {
    while (leaving.getCount() > 0) {
      try {
        step();
      } catch (WakeupException e) {
        // Time to leave.
      } catch (IcefoldException e) {
        host.fail(e);
        break;
      } catch (FencedInstanceIdException e) {
        host.fail(
            new IcefoldException(
                "Another instance has the same 'group.instance.id'. Give each its own.", e));
        break;
      } catch (RuntimeException e) {
        report(e);
      }
    }
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = member;
    if (consumer != null) {
      leaveGroup(consumer);
    }
    discovery.close();
  }

  private void report(RuntimeException fault) {
    String message =
        "Cannot use Kafka at "
            + cluster.settings().get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG)
            + ": "
            + Failures.describe(fault)
            + ". Check the brokers and the 'kafka' settings; retrying.";
    if (problem == null && leaving.getCount() > 0) {
      LOG.warn(message);
    }
    problem = message;
    nextDiscovery = Instant.now();
    Threads.await(leaving, Duration.ofSeconds(1));
  }

  private void step() {
    if (member == null) {
      member = new KafkaConsumer<>(KafkaSettings.consumer(cluster.settings()));
    }
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = requireNonNull(member);
    if (!Instant.now().isBefore(nextDiscovery)) {
      discover(consumer);
    }
    if (consumer.subscription().isEmpty()) {
      Threads.await(leaving, POLL);
    } else {
      consumer.poll(POLL);
      Map<TopicPartition, OffsetAndMetadata> offsets = unreportedOffsets(consumer);
      if (!offsets.isEmpty()) {
        reported.putAll(offsets);
        consumer.commitAsync(
            offsets,
            (committed, failure) -> {
              if (failure != null) {
                reported.clear();
              }
            });
      }
    }
  }

  private void discover(KafkaConsumer<ByteBuffer, ByteBuffer> consumer) {
    Topics topics = discovery.discover();
    if (Instant.now().isBefore(started.plus(RIVAL_CHECKS_FOR))) {
      Map<String, Rivals.Target> targets = new HashMap<>();
      topics
          .routes()
          .forEach(
              route ->
                  targets.put(route.topic(), new Rivals.Target(route.table().toString(), null)));
      host.tables().forEach(table -> targets.put(table.topic(), table.target()));
      rivals.check(consumer.groupMetadata().memberId(), targets);
    }
    host.discovered(topics);
    if (!topics.existing().isEmpty()
        && !consumer.subscription().equals(topics.existing().keySet())) {
      consumer.subscribe(topics.existing().keySet(), this);
    }
    if (problem != null) {
      LOG.info("Kafka answers again");
      problem = null;
    }
    nextDiscovery = Instant.now().plus(topics.filling().isEmpty() ? DISCOVERY_INTERVAL : POLL);
  }

  /** Only so that lag tools work: the tables say where reading goes on. */
  private Map<TopicPartition, OffsetAndMetadata> unreportedOffsets(
      KafkaConsumer<ByteBuffer, ByteBuffer> consumer) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    String memberId = consumer.groupMetadata().memberId();
    for (TableView table : host.tables()) {
      table
          .committed()
          .forEach(
              (number, offset) -> {
                TopicPartition partition = new TopicPartition(table.topic(), number);
                OffsetAndMetadata last = reported.get(partition);
                if (last == null || last.offset() != offset) {
                  offsets.put(
                      partition,
                      new OffsetAndMetadata(offset, rivals.note(memberId, table.target())));
                }
              });
    }
    return offsets;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = requireNonNull(member);
    consumer.pause(partitions);
    // Without a position, even a paused partition would fail the next poll.
    partitions.forEach(partition -> consumer.seek(partition, 0));
    held.addAll(partitions);
    reported.clear();
    host.assigned(Set.copyOf(held), false);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    held.removeAll(Set.copyOf(partitions));
    host.assigned(Set.copyOf(held), leaving.getCount() > 0);
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    held.removeAll(Set.copyOf(partitions));
    host.assigned(Set.copyOf(held), false);
  }

  private void leaveGroup(KafkaConsumer<ByteBuffer, ByteBuffer> consumer) {
    try {
      consumer.commitAsync(unreportedOffsets(consumer), null);
    } catch (RuntimeException e) {
      LOG.debug("Could not report the last offsets", e);
    }
    consumer.close(CloseOptions.timeout(problem == null ? LEAVE : Duration.ZERO));
  }

  /** Reports the last offsets and leaves the group. */
  void leave() {
    leaving.countDown();
    KafkaConsumer<ByteBuffer, ByteBuffer> consumer = member;
    if (consumer != null) {
      consumer.wakeup();
    }
    Threads.join(thread, problem == null ? LEAVE.multipliedBy(5) : POLL);
  }
}
