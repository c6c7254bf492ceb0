package io.icefold.bench.workload;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A workload's Kafka records; its tables take turns. */
final class Records {
  private record Topic(String name, Source source, Converter keys, Converter values) {}

  private final Workload workload;
  private final List<Topic> topics = new ArrayList<>();
  private final AtomicInteger events = new AtomicInteger();

  Records(Workload workload, String prefix, Registry registry) {
    this.workload = workload;
    Types.StructType row = workload.rowType();
    List<Column> keyColumns = workload.key.columns();
    NestedField key = NestedField.required(0, "Key", Column.struct(keyColumns, keyColumns.size()));
    NestedField value =
        NestedField.required(
            0, "Envelope", workload.format == Workload.Format.FLAT ? row : Envelope.type(row));
    for (String name : workload.names(prefix)) {
      topics.add(
          new Topic(
              name,
              new Source(workload, topics.size()),
              new Converter(workload.format, name, key, registry),
              new Converter(workload.format, name, value, registry)));
    }
  }

  int events() {
    return events.get();
  }

  /** One event, and the tombstone that follows a delete. */
  void next(Consumer<ProducerRecord<byte[], byte[]>> out) {
    Topic topic = topics.get(events.getAndIncrement() % topics.size());
    Source.Event event = topic.source.next();
    byte[] key = topic.keys.convert(event.key());
    // What Kafka's producer would choose, here so that end offsets can be foreseen.
    int partition = Utils.toPositive(Utils.murmur2(key)) % workload.partitions;
    @Nullable Object[] value =
        workload.format == Workload.Format.FLAT
            ? event.after()
            : Envelope.around(event, topic.name);
    if (value != null) {
      out.accept(new ProducerRecord<>(topic.name, partition, key, topic.values.convert(value)));
    }
    if (event.after() == null) {
      out.accept(new ProducerRecord<>(topic.name, partition, key, null));
    }
  }

  Map<String, Digest> digests() {
    Map<String, Digest> digests = new LinkedHashMap<>();
    topics.forEach(topic -> digests.put(topic.name, topic.source.digest()));
    return digests;
  }
}
