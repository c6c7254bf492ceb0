package io.icefold.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.services.Database;
import io.icefold.e2e.services.Services;
import io.icefold.ingest.KafkaSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Icefold icefold;

  @BeforeEach
  void deploy(@TempDir Path folder) {
    icefold = new Icefold(folder);
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  @Test
  void keepsNullsAndTruncatesAndGoesOnWhereItStopped() throws Exception {
    Database source = Services.postgres();
    source.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, body text DEFAULT 'none'); INSERT INTO notes VALUES (1, NULL); CREATE TABLE unkeyed (n int); INSERT INTO unkeyed VALUES (1)");
    Captured.configure(
        icefold,
        source,
        "table.include.list: public.notes",
        "topic.creation.default.retention.ms: 123456789");
    String topic = source.name() + ".public.notes";

    IcefoldProcess first = icefold.start("capture");
    first.awaitLog("Created topic " + topic);
    source.execute("INSERT INTO notes VALUES (2, 'two')");
    assertThat(changes(topic, 2))
        .containsExactly("r {\"id\":1,\"body\":null}", "c {\"id\":2,\"body\":\"two\"}");
    assertThat(first.terminate().expect(0).err()).doesNotContain(source.password(), "ERROR");

    // PostgreSQL would refuse this if the table had been published.
    source.execute("UPDATE unkeyed SET n = 2");
    source.execute("TRUNCATE notes");
    icefold.start("capture");
    assertThat(changes(topic, 3)).hasSize(3).endsWith("t null");
    assertThat(
            Kafka.get(Kafka.admin().describeConfigs(List.of(resource(topic))).all())
                .get(resource(topic))
                .get("retention.ms")
                .value())
        .isEqualTo("123456789");
  }

  @Test
  void aRefusedRecordIsNeitherLostNorOvertaken() throws Exception {
    Database source = Services.postgres();
    source.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (0, '')");
    String topic = source.name() + ".public.notes";
    Kafka.get(
        Kafka.admin()
            .createTopics(
                List.of(
                    new NewTopic(topic, 1, (short) 1)
                        .configs(Map.of("max.message.bytes", "300000"))))
            .all());
    IcefoldProcess capture = Captured.configure(icefold, source).start("capture");
    capture.awaitLog("Capturing");
    changes(topic, 1);

    source.execute(
        """
        INSERT INTO notes SELECT 1, string_agg(md5(n::text), '') FROM generate_series(1, 30000) n;
        INSERT INTO notes SELECT n, '' FROM generate_series(2, 500) n""");
    assertThat(capture.finish().expect(1).err())
        .contains("Kafka refused a record for topic " + topic, "max.message.bytes");
    assertThat(changes(topic, 1)).hasSize(1);

    AlterConfigOp raise =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", "3000000"), AlterConfigOp.OpType.SET);
    Kafka.get(Kafka.admin().incrementalAlterConfigs(Map.of(resource(topic), List.of(raise))).all());
    icefold.start("capture");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                changes(topic, 501).stream().filter(change -> change.startsWith("c ")).count()
                    == 500);
  }

  @Test
  void anInterruptedCopyOfPostgresMissesNoDelete() throws Exception {
    interruptCopy(Services.postgres(), "public");
  }

  @Test
  @Tag("soak")
  void anInterruptedCopyOfMySqlMissesNoDelete() throws Exception {
    Database source = Services.mysql();
    interruptCopy(source, source.name());
  }

  @Test
  void aWrongPasswordIsNamedButNotShown() throws Exception {
    Database source = Services.postgres();
    Captured.configure(
        icefold,
        new Database(source.product(), source.address(), source.name(), source.user(), "hunter2"));

    assertThat(icefold.start("capture").finish().expect(1).err())
        .contains("password authentication failed")
        .doesNotContain("hunter2")
        .hasLineCount(1);
  }

  /** Ends each attempt but the last at a known row, which is too large for the producer. */
  private void interruptCopy(Database source, String schema) throws Exception {
    source.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY, body text);
        INSERT INTO notes VALUES (1, ''), (2, ''), (3, ''), (4, repeat('x', 60000)), (5, ''), (6, '')""");
    String topic = source.name() + "." + schema + ".notes";
    Captured.configure(icefold, source, "max.batch.size: 1", "offset.flush.interval.ms: 0");
    String config = Files.readString(icefold.config());
    Files.writeString(
        icefold.config(), config.replace("kafka: {", "kafka: {max.request.size: 50000, "));
    for (String meanwhile :
        List.of(
            "SELECT 1",
            "SELECT 1",
            "DELETE FROM notes WHERE id = 1; INSERT INTO notes VALUES (7, repeat('x', 60000))")) {
      source.execute(meanwhile);
      assertThat(icefold.start("capture").finish().expect(1).err()).contains("Kafka refused");
    }

    Files.writeString(icefold.config(), config);
    source.execute("DELETE FROM notes WHERE id = 2");
    icefold.start("capture").awaitLog("Capturing");
    source.execute("INSERT INTO notes VALUES (8, '')");

    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(liveIds(topic)).containsExactly(3, 4, 5, 6, 7, 8));
  }

  private static Set<Integer> liveIds(String topic) throws IOException {
    Set<Integer> ids = new TreeSet<>();
    for (JsonNode change : events(topic, 1)) {
      ids.remove(change.at("/before/id").asInt());
      if (change.hasNonNull("after")) {
        ids.add(change.at("/after/id").asInt());
      }
    }
    return ids;
  }

  private static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  /** Each record's operation and new row, once there are at least so many. */
  private static List<String> changes(String topic, int least) throws IOException {
    return events(topic, least).stream()
        .map(change -> change.get("op").asText() + " " + change.get("after"))
        .toList();
  }

  private static List<JsonNode> events(String topic, int least) throws IOException {
    List<JsonNode> changes = new ArrayList<>();
    Map<String, Object> settings =
        KafkaSettings.reader(Map.of("bootstrap.servers", Kafka.servers()));
    try (KafkaConsumer<ByteBuffer, ByteBuffer> consumer = new KafkaConsumer<>(settings)) {
      TopicPartition partition = new TopicPartition(topic, 0);
      consumer.assign(List.of(partition));
      consumer.seek(partition, 0);
      Instant deadline = Instant.now().plusSeconds(40);
      while (changes.size() < least || consumer.currentLag(partition).orElse(1) > 0) {
        assertThat(Instant.now()).as("only %s", changes).isBefore(deadline);
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record :
            consumer.poll(Duration.ofMillis(200))) {
          if (record.value() == null) {
            continue;
          }
          JsonNode change =
              JSON.readTree(StandardCharsets.UTF_8.decode(record.value()).toString())
                  .get("payload");
          changes.add(change);
        }
      }
    }
    return changes;
  }
}
