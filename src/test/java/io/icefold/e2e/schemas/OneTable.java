package io.icefold.e2e.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Icefold;
import io.icefold.e2e.Kafka;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a topic of two partitions and a deployment that mirrors it to {@code db.t}. */
abstract class OneTable {
  static final String TABLE = "db.t";

  final String topic = Kafka.newTopic("schemas", 2);
  Icefold icefold;

  @BeforeEach
  void deploy(@TempDir Path folder) {
    icefold = new Icefold(folder);
    configure("");
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  void configure(String settings) {
    icefold.configure("tables: [{topic: %s, table: %s, %s}]", topic, TABLE, settings);
  }

  @SafeVarargs
  final void mirror(ProducerRecord<byte[], byte[]>... records) {
    mirror(List.of(records));
  }

  void mirror(List<ProducerRecord<byte[], byte[]>> records) {
    Kafka.publish(records);
    icefold.catchUp();
  }

  void assertStopsAt(ProducerRecord<byte[], byte[]> record, String... parts) {
    Kafka.publish(List.of(record));
    assertThat(icefold.run("run", "--until-caught-up").expect(1).err()).contains(parts);
  }

  /** Each row's values of these columns, with spaces between them. */
  List<String> rows(String... columns) {
    return icefold.rows(TABLE).stream()
        .map(
            row ->
                Stream.of(columns).map(name -> "" + row.get(name)).collect(Collectors.joining(" ")))
        .sorted()
        .toList();
  }

  Type typeOf(String column) {
    return icefold.table(TABLE).schema().findType(column);
  }
}
