package io.icefold.bench.workload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/** A table's rows in two numbers, whatever the order of rows and columns. */
public record Digest(long rows, long sum) {
  static final Digest EMPTY = new Digest(0, 0);

  /** Reads the current snapshot with Iceberg's own reader. */
  public static Digest of(Table table) {
    Types.StructType type = table.schema().asStruct();
    Digest digest = EMPTY;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        digest = digest.plus(type, row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return digest;
  }

  Digest plus(Types.StructType type, Object row) {
    return new Digest(rows + 1, sum + hash(type, row));
  }

  /** Takes a value as the generator makes it, or as Iceberg's reader returns it. */
  private static long hash(Type type, Object value) {
    return switch (type.typeId()) {
      case STRUCT -> hashFields(type.asStructType().fields(), value);
      case INTEGER, LONG -> ((Number) value).longValue();
      case DOUBLE -> Double.doubleToLongBits((Double) value);
      case DATE -> value instanceof LocalDate date ? date.toEpochDay() : (Integer) value;
      case TIMESTAMP ->
          value instanceof LocalDateTime time
              ? DateTimeUtil.microsFromTimestamp(time)
              : (Long) value;
      default -> hashText(value.toString());
    };
  }

  private static long hashFields(List<NestedField> fields, Object struct) {
    long sum = 0;
    for (int i = 0; i < fields.size(); i++) {
      NestedField field = fields.get(i);
      Object value = struct instanceof Record read ? read.get(i) : ((Object[]) struct)[i];
      // An append table's own columns start with an underscore.
      if (value != null && !field.name().startsWith("_")) {
        long column =
            (long) field.name().hashCode() << 32 ^ field.type().typeId().name().hashCode();
        sum += Bits.mix(Bits.mix(column) + hash(field.type(), value));
      }
    }
    return Bits.mix(sum);
  }

  private static long hashText(String text) {
    long hash = 1;
    for (int i = 0; i < text.length(); i++) {
      hash = hash * 1_000_003 + text.charAt(i);
    }
    return hash;
  }
}
