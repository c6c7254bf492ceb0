package io.icefold.bench.flink;

import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/** Takes the writer's schema to be the table's, so it needs neither a registry nor resolution. */
final class AvroRows extends RowReader {
  private static final int HEADER_BYTES = 5;

  private final int required;
  private final BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);

  AvroRows(Schema schema) {
    super(schema);
    required = (int) schema.columns().stream().filter(column -> column.isRequired()).count();
  }

  @Override
  boolean readEnvelope(byte[] value) throws IOException {
    DecoderFactory.get().binaryDecoder(value, HEADER_BYTES, value.length - HEADER_BYTES, in);
    readImage(true);
    if (readImage(false)) {
      return true;
    }
    DecoderFactory.get().binaryDecoder(value, HEADER_BYTES, value.length - HEADER_BYTES, in);
    readImage(false);
    return false;
  }

  private boolean readImage(boolean skip) throws IOException {
    boolean present = in.readIndex() == 1;
    for (int i = 0; present && i < types.length; i++) {
      if (i >= required && in.readIndex() == 0) {
        row.setField(i, null);
      } else if (skip) {
        skip(types[i]);
      } else {
        row.setField(i, value(types[i]));
      }
    }
    return present;
  }

  private void skip(Type type) throws IOException {
    switch (type.typeId()) {
      case STRING, DECIMAL, UUID -> in.skipBytes();
      case DOUBLE -> in.skipFixed(Double.BYTES);
      default -> in.readLong();
    }
  }

  private Object value(Type type) throws IOException {
    return switch (type.typeId()) {
      case STRING -> StringData.fromBytes(in.readBytes(null).array());
      case BOOLEAN -> in.readBoolean();
      case DATE, INTEGER -> in.readInt();
      case LONG -> in.readLong();
      case DOUBLE -> in.readDouble();
      case TIMESTAMP -> timestamp(in.readLong());
      case DECIMAL -> decimal(in.readBytes(null).array(), type);
      case UUID -> uuid(in.readString());
      default -> throw new IllegalArgumentException("This job cannot read " + type);
    };
  }
}
