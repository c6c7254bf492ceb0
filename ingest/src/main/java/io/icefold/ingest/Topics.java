package io.icefold.ingest;

import io.icefold.writer.ChangeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * The routed topics as Kafka last described them.
 *
 * @param existing lacks the topics that are named in the configuration but do not exist yet
 * @param ends the next offset of every partition
 */
record Topics(
    List<Route> routes, Map<String, ChangeLog.Topic> existing, Map<TopicPartition, Long> ends) {

  static Topics discover(Cluster cluster, Routes mapping) {
    Set<String> names = Cluster.await(cluster.admin().listTopics().names());
    List<Route> routes = mapping.resolve(names);
    Map<String, ChangeLog.Topic> existing =
        cluster.describe(routes.stream().map(Route::topic).filter(names::contains).toList());
    List<TopicPartition> partitions = new ArrayList<>();
    existing.forEach(
        (name, topic) -> partitions.addAll(Cluster.partitions(name, topic.partitions())));
    return new Topics(routes, existing, cluster.offsets(partitions, OffsetSpec.latest()));
  }

  /** By partition; empty for a topic that does not exist. */
  List<Long> endsOf(String topic) {
    ChangeLog.Topic described = existing.get(topic);
    return Cluster.partitions(topic, described == null ? 0 : described.partitions()).stream()
        .map(partition -> ends.getOrDefault(partition, 0L))
        .toList();
  }
}
