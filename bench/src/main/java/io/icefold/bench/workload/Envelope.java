package io.icefold.bench.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The fields around a row, as Debezium's PostgreSQL connector sends them. */
final class Envelope {
  private static final Types.StructType SOURCE =
      struct(
          "version string!, connector string!, name string!, ts_ms long!, snapshot string, db string!, sequence string, ts_us long, ts_ns long, schema string!, table string!, txId long, lsn long, xmin long",
          Map.of());
  private static final Types.StructType TRANSACTION =
      struct("id string!, total_order long!, data_collection_order long!", Map.of());
  private static final long WAL_BYTES_PER_EVENT = 264;

  private Envelope() {}

  static Types.StructType type(Types.StructType row) {
    return struct(
        "before row, after row, source source!, transaction block, op string!, ts_ms long, ts_us long, ts_ns long",
        Map.of("row", row, "source", SOURCE, "block", TRANSACTION));
  }

  /** The name that Kafka Connect gives the struct in this field. */
  static String structName(String table, String field) {
    return switch (field) {
      case "before", "after" -> "bench.public." + table + ".Value";
      case "source" -> "io.debezium.connector.postgresql.Source";
      case "transaction" -> "event.block";
      default -> "bench.public." + table + "." + field;
    };
  }

  static @Nullable Object[] around(Source.Event event, String table) {
    long noise = Bits.mix(event.number()) >>> 1;
    long committed = Shape.FIRST_MICROS + 200L * event.number() + noise % 200;
    long seenNanos = 1000 * committed + 150_000_000 + noise % 100_000;
    long lsn = 30_000_000 + WAL_BYTES_PER_EVENT * event.number();
    @Nullable Object[] source = {
      "3.7.1.Final",
      "postgresql",
      "bench",
      committed / 1000,
      String.valueOf(event.op() == 'r'),
      "bench",
      "[\"" + (lsn - WAL_BYTES_PER_EVENT) + "\",\"" + lsn + "\"]",
      committed,
      1000 * committed,
      "public",
      table,
      1000L + event.number(),
      lsn,
      null
    };
    return new @Nullable Object[] {
      event.before(),
      event.after(),
      source,
      null,
      String.valueOf(event.op()),
      seenNanos / 1_000_000,
      seenNanos / 1000,
      seenNanos
    };
  }

  /** Each field is a name and a type, with a mark if it is required. */
  private static Types.StructType struct(String declaration, Map<String, Type> structs) {
    List<NestedField> fields = new ArrayList<>();
    for (String declared : declaration.split(", ")) {
      String[] words = declared.split("[ !]");
      Type type = structs.get(words[1]);
      NestedField field =
          NestedField.optional(
              fields.size() + 1,
              words[0],
              type != null ? type : Types.fromPrimitiveString(words[1]));
      fields.add(declared.endsWith("!") ? field.asRequired() : field);
    }
    return Types.StructType.of(fields);
  }
}
