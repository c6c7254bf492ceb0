package io.icefold.app.inspect;

import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import io.icefold.ingest.KafkaSettings;
import io.icefold.ingest.Route;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What Kafka says about topics and about the group. Changes nothing. */
final class Cluster implements AutoCloseable {
  private final Map<String, String> kafka;
  private final Admin admin;
  private @Nullable Set<String> topics;

  Cluster(Map<String, String> kafka) {
    this.kafka = kafka;
    try {
      admin = Admin.create(KafkaSettings.admin(kafka));
    } catch (KafkaException e) {
      throw unusable(e);
    }
  }

  String servers() {
    return kafka.getOrDefault(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, "");
  }

  /** As they were at the first call. */
  Set<String> topics() {
    if (topics == null) {
      topics = await(admin.listTopics().names());
    }
    return topics;
  }

  /** By topic and partition, for those of the routes' topics that exist. */
  Map<String, Map<Integer, Long>> offsets(List<Route> routes, OffsetSpec which) {
    List<String> names = routes.stream().map(Route::topic).filter(topics()::contains).toList();
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    for (TopicDescription topic : await(admin.describeTopics(names).allTopicNames()).values()) {
      topic
          .partitions()
          .forEach(each -> asked.put(new TopicPartition(topic.name(), each.partition()), which));
    }
    Map<String, Map<Integer, Long>> offsets = new HashMap<>();
    await(admin.listOffsets(asked, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all())
        .forEach(
            (at, answer) ->
                offsets
                    .computeIfAbsent(at.topic(), topic -> new TreeMap<>())
                    .put(at.partition(), answer.offset()));
    return offsets;
  }

  /** How many running instances hold partitions of each topic. */
  Map<String, Integer> writers() {
    String group = KafkaSettings.groupId(kafka);
    Map<String, Integer> writers = new HashMap<>();
    try {
      for (var description : await(admin.describeConsumerGroups(List.of(group)).all()).values()) {
        for (MemberDescription member : description.members()) {
          member.assignment().topicPartitions().stream()
              .map(TopicPartition::topic)
              .distinct()
              .forEach(topic -> writers.merge(topic, 1, Integer::sum));
        }
      }
    } catch (IcefoldException e) {
      if (!(e.getCause() instanceof GroupIdNotFoundException)) {
        throw e;
      }
    }
    return writers;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw unusable(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private IcefoldException unusable(Throwable cause) {
    String reason =
        cause instanceof TimeoutException
            ? "no answer. Check 'bootstrap.servers', 'security.protocol' and the addresses that the brokers advertise."
            : Failures.describe(cause) + ". Check the 'kafka' section and this user's permissions.";
    return new IcefoldException("Cannot use Kafka at " + servers() + ": " + reason, cause);
  }
}
