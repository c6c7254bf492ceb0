package io.icefold.e2e.cli;

import io.icefold.e2e.Kafka;
import java.util.Map;

/** Changes to a small table of ids and names, in Debezium's JSON with schemas. */
final class Orders {
  private static final String ID = "{\"type\":\"int64\",\"optional\":false,\"field\":\"id\"}";
  private static final String ROW =
      """
      {"type":"struct","optional":true,"field":"%s","fields":[%s,\
      {"type":"string","optional":true,"field":"%s"}]}""";

  final String topic = Kafka.newTopic("orders", 1);
  String nameColumn = "name";

  /** A configuration that fills shop.orders; more settings may follow, indented by four. */
  String config() {
    return "tables:\n  - topic: " + topic + "\n    table: shop.orders\n";
  }

  /** The name is JSON. */
  void put(long id, String name) {
    String key =
        "{\"schema\":{\"type\":\"struct\",\"fields\":[%s]},\"payload\":{\"id\":%d}}"
            .formatted(ID, id);
    Kafka.publish(
        topic,
        key,
        """
        {"schema":{"type":"struct","name":"orders.Envelope","fields":[%s,%s,{"type":"string","field":"op"}]},\
        "payload":{"before":null,"after":{"id":%d,"%s":%s},"op":"u"}}"""
            .formatted(
                ROW.formatted("before", ID, nameColumn),
                ROW.formatted("after", ID, nameColumn),
                id,
                nameColumn,
                name));
  }

  void putGarbage() {
    Kafka.publish(topic, "{\"id\":9}", "{\"private value");
  }

  static Map<String, Object> row(long id, String name) {
    return Map.of("id", id, "name", name);
  }
}
