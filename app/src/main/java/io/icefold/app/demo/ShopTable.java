package io.icefold.app.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A table of the shop's database. It keeps its rows, and words each change as Debezium's PostgreSQL
 * connector would. A row is a list of the values that Iceberg's reader gives, its key first.
 */
final class ShopTable {
  /** A column's type, by its Kafka Connect schema. */
  enum Kind {
    INT("\"type\":\"int32\""),
    LONG("\"type\":\"int64\""),
    TEXT("\"type\":\"string\""),
    FLAG("\"type\":\"boolean\""),
    DAY("\"type\":\"int32\",\"name\":\"io.debezium.time.Date\""),
    MOMENT("\"type\":\"string\",\"name\":\"io.debezium.time.ZonedTimestamp\""),
    MONEY(
        "\"type\":\"bytes\",\"name\":\"org.apache.kafka.connect.data.Decimal\",\"parameters\":{\"scale\":\"2\",\"connect.decimal.precision\":\"12\"}");

    private final String schema;

    Kind(String schema) {
      this.schema = schema;
    }
  }

  record Column(String name, Kind kind) {
    String schema() {
      return "{%s,\"optional\":false,\"field\":\"%s\"}".formatted(kind.schema, name);
    }
  }

  private static final String ENVELOPE =
      """
      {"schema":{"type":"struct","fields":[\
      {"type":"struct","fields":[%2$s],"optional":true,"name":"%1$s.Value","field":"before"},\
      {"type":"struct","fields":[%2$s],"optional":true,"name":"%1$s.Value","field":"after"},\
      {"type":"struct","fields":[{"type":"string","field":"connector"},{"type":"int64","field":"ts_ms"},\
      {"type":"string","field":"sequence"},{"type":"string","field":"table"},{"type":"int64","field":"lsn"}],\
      "optional":false,"name":"io.debezium.connector.postgresql.Source","field":"source"},\
      {"type":"string","optional":false,"field":"op"},{"type":"int64","optional":true,"field":"ts_ms"}],\
      "optional":false,"name":"%1$s.Envelope"},"payload":""";

  private final String name;
  private final List<Column> columns;
  private final String keyStart;
  private final String valueStart;
  private final Consumer<ProducerRecord<byte[], byte[]>> kafka;
  private final List<List<Object>> rows = new ArrayList<>();
  private long position;
  private long records;

  ShopTable(String name, Consumer<ProducerRecord<byte[], byte[]>> kafka, Column... columns) {
    this.name = name;
    this.kafka = kafka;
    this.columns = List.of(columns);
    keyStart =
        "{\"schema\":{\"type\":\"struct\",\"fields\":[" + columns[0].schema() + "]},\"payload\":";
    valueStart =
        ENVELOPE.formatted(
            "shop.public." + name,
            Stream.of(columns).map(Column::schema).collect(Collectors.joining(",")));
  }

  String topic() {
    return "shop.public." + name;
  }

  TableIdentifier table() {
    return TableIdentifier.of("shop", name);
  }

  List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** In no order; a delete moves the last row to the freed place. */
  List<List<Object>> rows() {
    return rows;
  }

  /** Records sent, tombstones included. */
  long records() {
    return records;
  }

  /** Adds a row as the connector's first snapshot would. */
  void load(Object... row) {
    rows.add(List.of(row));
    send("r", null, List.of(row));
  }

  void insert(Object... row) {
    rows.add(List.of(row));
    send("c", null, List.of(row));
  }

  void update(int index, Map<String, Object> values) {
    List<Object> row = new ArrayList<>(rows.get(index));
    values.forEach((column, value) -> row.set(columnNames().indexOf(column), value));
    rows.set(index, row);
    send("u", null, row);
  }

  void delete(int index) {
    Collections.swap(rows, index, rows.size() - 1);
    List<Object> row = rows.remove(rows.size() - 1);
    send("d", row, null);
    publish(row, null);
  }

  private void send(String op, @Nullable List<Object> before, @Nullable List<Object> after) {
    long now = System.currentTimeMillis();
    position++;
    ObjectNode payload = JsonNodeFactory.instance.objectNode();
    payload.set("before", before == null ? null : json(before));
    payload.set("after", after == null ? null : json(after));
    payload
        .putObject("source")
        .put("connector", "postgresql")
        .put("ts_ms", now)
        .put("sequence", "[\"" + (position - 1) + "\",\"" + position + "\"]")
        .put("table", name)
        .put("lsn", position);
    payload.put("op", op).put("ts_ms", now);
    publish(
        requireNonNull(after == null ? before : after),
        (valueStart + payload + "}").getBytes(StandardCharsets.UTF_8));
  }

  private void publish(List<Object> row, byte @Nullable [] value) {
    String key = keyStart + json(row.subList(0, 1)) + "}";
    kafka.accept(new ProducerRecord<>(topic(), key.getBytes(StandardCharsets.UTF_8), value));
    records++;
  }

  private ObjectNode json(List<Object> row) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < row.size(); i++) {
      String column = columns.get(i).name();
      Object value = row.get(i);
      switch (columns.get(i).kind()) {
        case INT, LONG -> json.put(column, ((Number) value).longValue());
        case TEXT -> json.put(column, (String) value);
        case FLAG -> json.put(column, (Boolean) value);
        case DAY -> json.put(column, DateTimeUtil.daysFromDate((LocalDate) value));
        case MOMENT -> json.put(column, ((OffsetDateTime) value).toInstant().toString());
        case MONEY -> json.put(column, ((BigDecimal) value).unscaledValue().toByteArray());
      }
    }
    return json;
  }
}
