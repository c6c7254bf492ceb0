package io.icefold.bench.flink;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.iceberg.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One row for each change; an update is not preceded by its old row. */
final class Changes<T> implements KafkaRecordDeserializationSchema<T> {
  private static final long serialVersionUID = 1;

  interface Wrapper<T> extends Serializable {
    T wrap(String topic, RowData row);
  }

  private final Schema schema;
  private final String format;
  private final boolean upsert;
  private final TypeInformation<T> type;
  private final Wrapper<T> wrapper;
  private transient @Nullable RowReader reader;

  Changes(
      Schema schema, String format, boolean upsert, TypeInformation<T> type, Wrapper<T> wrapper) {
    this.schema = schema;
    this.format = format;
    this.upsert = upsert;
    this.type = type;
    this.wrapper = wrapper;
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<T> out)
      throws IOException {
    if (reader == null) {
      reader =
          format.equals("AVRO")
              ? new AvroRows(schema)
              : new JsonRows(schema, format.equals("SCHEMAS"));
    }
    boolean exists = record.value() != null;
    if (format.equals("FLAT")) {
      ((JsonRows) reader).readRow(exists ? record.value() : record.key());
    } else if (exists) {
      exists = reader.readEnvelope(record.value());
    } else {
      return;
    }
    reader.row.setRowKind(exists || !upsert ? RowKind.INSERT : RowKind.DELETE);
    out.collect(wrapper.wrap(record.topic(), reader.row));
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return type;
  }
}
