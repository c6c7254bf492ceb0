package io.icefold.e2e.schemas;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One shape of a source table's rows, spelled as Debezium and JsonConverter do. */
record Rows(String topic, List<Column> key, List<Column> rest) {
  private static final AtomicLong POSITIONS = new AtomicLong(1_000);

  /**
   * A column.
   *
   * @param type the members of its Connect schema, with single quotes
   */
  record Column(String name, String type) {
    static Column plain(String name, String type) {
      return new Column(name, "'type':'" + type + "'");
    }

    static Column named(String name, String type, String logicalName) {
      return new Column(name, "'type':'%s','name':'%s'".formatted(type, logicalName));
    }

    static Column struct(String name, Column... fields) {
      return new Column(name, structOf(List.of(fields)));
    }

    Column with(String members) {
      return new Column(name, type + "," + members);
    }
  }

  Rows(String topic, Column key, Column... rest) {
    this(topic, List.of(key), List.of(rest));
  }

  /** A change that follows all that were made before it. Both arguments are lists of fields. */
  ProducerRecord<byte[], byte[]> upsert(int partition, String keyFields, String otherFields) {
    return change(partition, keyFields, "'op':'u','after':{" + keyFields + "," + otherFields + "}");
  }

  ProducerRecord<byte[], byte[]> delete(int partition, String keyFields) {
    return change(partition, keyFields, "'op':'d','before':{" + keyFields + "}");
  }

  private ProducerRecord<byte[], byte[]> change(int partition, String keyFields, String members) {
    String row = structOf(Stream.concat(key.stream(), rest.stream()).toList());
    long position = POSITIONS.incrementAndGet();
    String source =
        "'source':{'connector':'postgresql','ts_ms':%s,'sequence':'[\\'1\\',\\'%s\\']'}"
            .formatted(position, position);
    return new ProducerRecord<>(
        topic,
        partition,
        message(structOf(key), keyFields),
        message(structOf(List.of(new Column("after", row))), members + "," + source));
  }

  private static String structOf(List<Column> fields) {
    return fields.stream()
        .map(field -> "{%s,'optional':true,'field':'%s'}".formatted(field.type(), field.name()))
        .collect(Collectors.joining(",", "'type':'struct','fields':[", "]"));
  }

  private static byte[] message(String schema, String payload) {
    return "{'schema':{%s},'payload':{%s}}"
        .formatted(schema, payload)
        .replace('\'', '"')
        .getBytes(StandardCharsets.UTF_8);
  }
}
