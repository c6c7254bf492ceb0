package io.icefold.e2e.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.Result;
import io.icefold.e2e.services.Database;
import io.icefold.e2e.services.Services;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A recording of Debezium brought back to life: its SQL in a database, its events in tables. */
final class RecordedSource {
  private static final Path CORPUS =
      Path.of(System.getProperty("icefold.root"), "src/test/resources/corpus");
  private static final ObjectMapper JSON = new ObjectMapper();

  final Database database;

  /** In the order of the recording's description. */
  final List<String> tables = new ArrayList<>();

  private final Icefold icefold;

  RecordedSource(Icefold icefold, String name, String defaults) throws Exception {
    this.icefold = icefold;
    Path folder = CORPUS.resolve(name);
    database = name.startsWith("mysql") ? Services.mysql() : Services.postgres();
    database.execute(sql(name));

    Map<String, String> topics = new HashMap<>();
    StringBuilder routes = new StringBuilder("tables:\n");
    for (JsonNode table : JSON.readTree(folder.resolve("case.json").toFile()).get("tables")) {
      String recorded = table.get("topic").asText();
      String topic =
          database.name() + "." + recorded.replace(".inventory.", "." + database.name() + ".");
      Kafka.createTopic(topic, 1);
      topics.put(recorded, topic);
      tables.add("lake.t" + tables.size());
      routes.append("  - {topic: %s, table: %s}\n".formatted(topic, tables.get(tables.size() - 1)));
    }
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (String line : Files.readAllLines(folder.resolve("events.jsonl"))) {
      JsonNode event = JSON.readTree(line);
      String topic = topics.get(event.get("topic").asText());
      if (topic != null) {
        records.add(
            Kafka.record(topic, event.get("key").textValue(), event.get("value").textValue()));
      }
    }
    Kafka.publish(records);
    icefold.configure("defaults: {%s}\n%s", defaults, routes).catchUp();
  }

  static String sql(String name) throws IOException {
    return Files.readString(CORPUS.resolve(name).resolve("source.sql"))
        .replaceAll("(?m)^--.*", "")
        .strip();
  }

  Result verify(int table, String... options) {
    Stream<String> args =
        Stream.of(tables.get(table), "--source", database.url(), "--settle", "1ms");
    return icefold.run("verify", Stream.concat(args, Stream.of(options)).toArray(String[]::new));
  }
}
