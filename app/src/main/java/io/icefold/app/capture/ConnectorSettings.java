package io.icefold.app.capture;

import static java.util.Objects.requireNonNull;

import io.icefold.app.config.ConfigException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The user's {@code capture} section on top of defaults that lose nothing. */
final class ConnectorSettings {
  static final String POSTGRESQL = "io.debezium.connector.postgresql.PostgresConnector";
  static final String MYSQL = "io.debezium.connector.mysql.MySqlConnector";

  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";

  private ConnectorSettings() {}

  /** Everything that Debezium's engine is given. */
  static Map<String, String> complete(Map<String, String> capture, Map<String, String> kafka) {
    String connector = capture.getOrDefault("connector.class", "");
    if (!connector.equals(POSTGRESQL) && !connector.equals(MYSQL)) {
      throw new ConfigException(
          "The 'capture' section needs 'connector.class', either "
              + POSTGRESQL
              + " or "
              + MYSQL
              + ".");
    }
    String prefix = capture.getOrDefault("topic.prefix", "");
    if (!prefix.matches("[\\w.-]+")) {
      throw new ConfigException(
          "The 'capture' section needs a 'topic.prefix' of letters, digits, dots, dashes and"
              + " underscores, such as shop. The topics are then named shop.SCHEMA.TABLE.");
    }

    Map<String, String> clients = new HashMap<>(kafka);
    clients.keySet().removeIf(key -> key.startsWith("group."));
    Map<String, String> settings = new HashMap<>(clients);
    settings.put("name", prefix);
    settings.put("snapshot.mode", "custom");
    settings.put("snapshot.mode.custom.name", FirstCopy.NAME);
    settings.put("skipped.operations", "none");
    settings.put("decimal.handling.mode", "precise");
    // Lets the position advance while only other tables change, so the database can drop its log.
    settings.put("heartbeat.interval.ms", "10000");
    settings.put("max.queue.size.in.bytes", String.valueOf(64 << 20));
    settings.put("offset.storage", "org.apache.kafka.connect.storage.KafkaOffsetBackingStore");
    settings.put("offset.storage.topic", "__icefold-capture-offsets." + prefix);
    settings.put("offset.storage.partitions", "1");
    settings.put("offset.storage.replication.factor", "-1");
    settings.put("offset.flush.interval.ms", "1000");
    for (String converter : List.of("key.converter", "value.converter")) {
      settings.put(converter, JSON);
      settings.put(converter + ".replace.null.with.default", "false");
    }
    settings.putAll(connector.equals(MYSQL) ? mysql(prefix, clients) : postgresql(prefix));
    settings.putAll(capture);
    return settings;
  }

  /** The settings under a prefix, without it. */
  static Map<String, String> under(String prefix, Map<String, String> settings) {
    return settings.entrySet().stream()
        .filter(setting -> setting.getKey().startsWith(prefix))
        .collect(
            Collectors.toMap(
                setting -> setting.getKey().substring(prefix.length()), Map.Entry::getValue));
  }

  private static Map<String, String> postgresql(String prefix) {
    String name = "icefold_" + prefix.toLowerCase(Locale.ROOT).replaceAll("\\W", "_");
    return Map.of(
        "plugin.name",
        "pgoutput",
        "slot.name",
        name,
        "publication.name",
        name,
        // PostgreSQL refuses updates to a published table without a key, so publish no more than
        // asked.
        "publication.autocreate.mode",
        "filtered");
  }

  private static Map<String, String> mysql(String prefix, Map<String, String> clients) {
    Map<String, String> settings = new HashMap<>();
    settings.put("bigint.unsigned.handling.mode", "precise");
    // Otherwise the year 0024 becomes 2024.
    settings.put("enable.time.adjuster", "false");
    // Makes the first copy use the binary protocol; as text, a FLOAT has six digits only.
    settings.put("snapshot.fetch.size", "2000");
    settings.put("include.schema.changes", "false");
    // Stable across restarts, and far from the small ids that real replicas have.
    settings.put(
        "database.server.id",
        String.valueOf(1_000_000 + Math.floorMod(prefix.hashCode(), 1_000_000_000)));
    String history = "schema.history.internal.";
    settings.put(history + "kafka.topic", "__icefold-capture-history." + prefix);
    settings.put(
        history + "kafka.bootstrap.servers", requireNonNull(clients.get("bootstrap.servers")));
    clients.forEach(
        (key, value) -> {
          settings.put(history + "producer." + key, value);
          settings.put(history + "consumer." + key, value);
        });
    return settings;
  }
}
