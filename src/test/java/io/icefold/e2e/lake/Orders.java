package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Kafka;
import io.icefold.e2e.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A source table: publishes random changes as Debezium would, and knows the rows that they leave.
 */
final class Orders {
  /** The last is named in German, since a column's name passes through the catalog. */
  static final List<String> COLUMNS = List.of("id", "status", "amount", "größe");

  private static final List<String> STATUSES = List.of("new", "paid", "sent & done");
  private static final int KEYS = 400;

  /** How rows are told apart. */
  enum Key {
    LONG,
    UUID,
    /** By nothing: every change is a row of an append table. */
    NONE
  }

  final String topic;
  final TableIdentifier table;
  private final Key key;
  private final Random random = new Random(1);
  private final Map<String, String> rows = new HashMap<>();
  private long position;

  Orders(String table, Key key) {
    this(Kafka.newTopic("orders", 3), table, key);
  }

  Orders(String topic, String table, Key key) {
    this.topic = topic;
    this.table = TableIdentifier.of("shop", table);
    this.key = key;
  }

  /** An entry for {@code tables}, with more settings in YAML's flow style. */
  String route(String settings) {
    return "  - {topic: %s, table: %s, mode: %s, %s}\n"
        .formatted(topic, table, key == Key.NONE ? "append" : "upsert", settings);
  }

  /**
   * Publishes inserts, deletes and updates. An update has no earlier row, and often a new status.
   */
  Orders change(int count) {
    Kafka.publish(changes(count));
    return this;
  }

  List<ProducerRecord<byte[], byte[]>> changes(int count) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String id = nextId();
      String idField = "'id':" + (key == Key.UUID ? "'" + id + "'" : id);
      if (rows.containsKey(id) && random.nextInt(6) == 0) {
        rows.remove(id);
        records.add(record(idField, "d", "{" + idField + "}", "null"));
      } else {
        String status = STATUSES.get(random.nextInt(STATUSES.size()));
        BigInteger cents = BigInteger.valueOf(random.nextInt(1_000_000) - 1000);
        String op =
            rows.put(
                        id,
                        String.join(
                            "|", id, status, new BigDecimal(cents, 2).toString(), "" + position))
                    == null
                ? "c"
                : "u";
        String amount = Base64.getEncoder().encodeToString(cents.toByteArray());
        records.add(
            record(
                idField,
                op,
                "null",
                "{%s,'status':'%s','amount':'%s','größe':%s}"
                    .formatted(idField, status, amount, position)));
      }
    }
    return records;
  }

  private String nextId() {
    int number = random.nextInt(KEYS);
    return switch (key) {
      case LONG -> Integer.toString(number);
      case UUID ->
          UUID.nameUUIDFromBytes(Integer.toString(number).getBytes(StandardCharsets.UTF_8))
              .toString();
      case NONE -> Long.toString(position);
    };
  }

  private ProducerRecord<byte[], byte[]> record(
      String idField, String op, String before, String after) {
    String id =
        key == Key.UUID
            ? "{'type':'string','name':'io.debezium.data.Uuid','optional':false,'field':'id'}"
            : "{'type':'int64','optional':false,'field':'id'}";
    String row =
        """
        {'type':'struct','optional':true,'fields':[%s,{'type':'string','optional':true,'field':'status'},\
        {'type':'bytes','optional':true,'name':'org.apache.kafka.connect.data.Decimal',\
        'parameters':{'scale':'2','connect.decimal.precision':'12'},'field':'amount'},\
        {'type':'int64','optional':true,'field':'größe'}]"""
            .formatted(id);
    String value =
        """
        {'schema':{'type':'struct','name':'orders.Envelope','fields':[%s,'field':'before'},%s,'field':'after'},\
        {'type':'struct','fields':[{'type':'int64','field':'ts_ms'}],'field':'source'},{'type':'string','field':'op'}]},\
        'payload':{'before':%s,'after':%s,'source':{'ts_ms':%s},'op':'%s'}}"""
            .formatted(row, row, before, after, 1_700_000_000_000L + position++, op);
    String recordKey =
        "{'schema':{'type':'struct','fields':[%s]},'payload':{%s}}".formatted(id, idField);
    return Kafka.record(topic, recordKey.replace('\'', '"'), value.replace('\'', '"'));
  }

  /** Each row's values, joined by bars. */
  List<String> rows() {
    return List.copyOf(rows.values());
  }

  /** Reads with Iceberg's own reader. */
  void assertMirroredIn(Catalog catalog) {
    assertThat(catalog.tableExists(table)).as("%s exists", table).isTrue();
    List<String> stored = new ArrayList<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(catalog.loadTable(table)).build()) {
      for (Record record : records) {
        stored.add(
            COLUMNS.stream()
                .map(column -> String.valueOf(record.getField(column)))
                .collect(Collectors.joining("|")));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(stored).as("%s", table).containsExactlyInAnyOrderElementsOf(rows());
  }

  void awaitMirroredIn(Catalog catalog) {
    Running.await(() -> assertMirroredIn(catalog));
  }
}
