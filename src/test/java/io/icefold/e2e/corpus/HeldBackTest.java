package io.icefold.e2e.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.commit.Progress;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.Running;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recordings whose changes cross partitions, with two instances of which one is late. */
class HeldBackTest {
  private static final Pattern CROSSING =
      Pattern.compile(
          "pg-(truncate|toast|restart|pk-update).*|mysql-basic.*|pg-type-changes.widen");
  private static final int PARTITIONS = 3;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void tablesHaveTheSourcesRows(int late) throws IOException {
    List<RecordedTable> tables =
        RecordedTable.all().stream()
            .filter(table -> CROSSING.matcher(table.name()).matches())
            .toList();
    assertThat(tables).hasSizeGreaterThan(10);
    Map<RecordedTable, String> topics =
        tables.stream().collect(Collectors.toMap(table -> table, table -> Kafka.unique("held")));
    topics.values().parallelStream().forEach(topic -> Kafka.createTopic(topic, PARTITIONS));
    String routes =
        tables.stream()
            .map(table -> "{topic: %s, table: %s}".formatted(topics.get(table), table.name()))
            .collect(Collectors.joining(", "));
    // This assignor splits every topic, and always gives the same client the same partitions.
    String configuration =
        """
        kafka: {bootstrap.servers: '%s', group.id: %s, client.id: %s, partition.assignment.strategy: org.apache.kafka.clients.consumer.RangeAssignor}
        defaults: {commit-interval: 50ms}
        tables: [%s]""";
    try (Icefold icefold = new Icefold(folder);
        Running first =
            new Running(
                icefold.configure(configuration, Kafka.servers(), icefold.group(), "a", routes));
        Running second =
            new Running(
                icefold.configure(configuration, Kafka.servers(), icefold.group(), "b", routes))) {
      Running.await(
          () -> {
            assertThat(first.tables())
                .hasSameSizeAs(tables)
                .allMatch(table -> table.partitions().equals(List.of(0, 1)));
            assertThat(second.tables())
                .hasSameSizeAs(tables)
                .allMatch(table -> table.partitions().equals(List.of(2)));
          });
      Running behind = late == 0 ? first : second;
      Running ahead = late == 0 ? second : first;
      behind.holdBack();
      Map<String, Integer> counts = new HashMap<>();
      for (RecordedTable table : tables) {
        List<ProducerRecord<byte[], byte[]>> records = table.records(topics.get(table), PARTITIONS);
        counts.put(table.name(), records.size());
        Kafka.publish(records);
      }
      Running.await(
          () ->
              tables.forEach(
                  table -> assertCaughtUp(icefold, table.name(), topics.get(table), ahead)));

      behind.release();

      Running.await(
          () -> {
            for (RecordedTable table : tables) {
              assertThat(
                      offsets(icefold, table.name()).values().stream()
                          .mapToLong(Long::longValue)
                          .sum())
                  .as(table.name())
                  .isEqualTo((long) counts.get(table.name()));
              new SourceRows(table, icefold.table(table.name()).schema())
                  .assertEqualTo(icefold.rows(table.name()));
            }
          });
    }
  }

  private static void assertCaughtUp(
      Icefold icefold, String table, String topic, Running instance) {
    for (int number : instance.tables().get(0).partitions()) {
      TopicPartition partition = new TopicPartition(topic, number);
      long end =
          Kafka.get(
                  Kafka.admin()
                      .listOffsets(Map.of(partition, OffsetSpec.latest()))
                      .partitionResult(partition))
              .offset();
      assertThat(offsets(icefold, table).getOrDefault(number, 0L))
          .as("%s, partition %d", table, number)
          .isEqualTo(end);
    }
  }

  private static Map<Integer, Long> offsets(Icefold icefold, String table) {
    return icefold.catalog().tableExists(TableIdentifier.parse(table))
        ? Progress.of(icefold.table(table)).map(Progress::offsets).orElse(Map.of())
        : Map.of();
  }
}
