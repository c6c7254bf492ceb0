package io.icefold.bench.flink;

import java.io.IOException;
import java.math.BigInteger;
import java.util.UUID;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;

/** Reads records into one reused row. It never looks past the row image that it needs. */
abstract class RowReader {
  final Type[] types;
  final GenericRowData row;

  RowReader(Schema schema) {
    types = schema.columns().stream().map(Types.NestedField::type).toArray(Type[]::new);
    row = new GenericRowData(types.length);
  }

  /** Fills the row with {@code after} and returns true; or, for a delete, with {@code before}. */
  abstract boolean readEnvelope(byte[] value) throws IOException;

  static DecimalData decimal(byte[] unscaled, Type type) {
    Types.DecimalType decimal = (Types.DecimalType) type;
    return DecimalData.fromUnscaledLong(
        new BigInteger(unscaled).longValue(), decimal.precision(), decimal.scale());
  }

  static TimestampData timestamp(long micros) {
    return TimestampData.fromEpochMillis(micros / 1000, (int) (micros % 1000 * 1000));
  }

  static byte[] uuid(String text) {
    return UUIDUtil.convert(UUID.fromString(text));
  }
}
