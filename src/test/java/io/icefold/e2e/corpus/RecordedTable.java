package io.icefold.e2e.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * One source table of a recording, with its records and its final rows.
 *
 * @param firstSchemaId added to the recording's own Avro schema ids, which all start at 1
 */
record RecordedTable(Path folder, JsonNode description, int firstSchemaId) {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final int IDS_PER_CASE = 100;

  static List<RecordedTable> all() throws IOException {
    Path corpus = Path.of(System.getProperty("icefold.root"), "src/test/resources/corpus");
    List<RecordedTable> tables = new ArrayList<>();
    try (Stream<Path> folders = Files.list(corpus)) {
      for (Path folder : folders.filter(Files::isDirectory).sorted().toList()) {
        int firstSchemaId = tables.size() * IDS_PER_CASE;
        for (JsonNode table : JSON.readTree(folder.resolve("case.json").toFile()).get("tables")) {
          tables.add(new RecordedTable(folder, table, firstSchemaId));
        }
      }
    }
    return tables;
  }

  /** Such as {@code pg-basic.customers}. */
  String name() {
    return folder.getFileName() + "." + description.get("expected").asText().split("\\.")[1];
  }

  List<String> key() {
    return description.get("key").valueStream().map(JsonNode::asText).toList();
  }

  List<JsonNode> events() {
    return lines("events.jsonl").stream()
        .filter(event -> event.get("topic").equals(description.get("topic")))
        .toList();
  }

  List<JsonNode> expectedRows() {
    return lines(description.get("expected").asText());
  }

  Map<Integer, String> avroSchemas() throws IOException {
    Map<Integer, String> schemas = new HashMap<>();
    for (int id = 1; Files.exists(folder.resolve("schemas/" + id + ".avsc")); id++) {
      schemas.put(firstSchemaId + id, Files.readString(folder.resolve("schemas/" + id + ".avsc")));
    }
    return schemas;
  }

  List<ProducerRecord<byte[], byte[]>> records(String topic, int partitions) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (JsonNode event : events()) {
      List<Header> headers = new ArrayList<>();
      event
          .get("headers")
          .forEachEntry((name, value) -> headers.add(new RecordHeader(name, utf8(value))));
      // Kafka's own partitioner places a keyed record, as it would for a connector.
      Integer partition = bytes(event, "key") == null ? records.size() % partitions : null;
      records.add(
          new ProducerRecord<>(
              topic, partition, bytes(event, "key"), bytes(event, "value"), headers));
    }
    return records;
  }

  private byte[] bytes(JsonNode event, String part) {
    if (!event.hasNonNull(part + "_base64")) {
      return utf8(event.path(part));
    }
    ByteBuffer avro =
        ByteBuffer.wrap(Base64.getDecoder().decode(event.get(part + "_base64").asText()));
    return avro.putInt(1, avro.getInt(1) + firstSchemaId).array();
  }

  private static byte[] utf8(JsonNode text) {
    return text.isTextual() ? text.asText().getBytes(StandardCharsets.UTF_8) : null;
  }

  private List<JsonNode> lines(String file) {
    try {
      return Files.readAllLines(folder.resolve(file)).stream().map(RecordedTable::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
