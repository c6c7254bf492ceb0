package io.icefold.bench.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A source column.
 *
 * @param changes whether an update gives it a new value
 * @param value turns random bits into an Iceberg internal value; a struct is an array
 */
record Column(String name, Type type, boolean changes, LongFunction<@Nullable Object> value) {
  static Column fixed(String name, String type, LongFunction<@Nullable Object> value) {
    return new Column(name, Types.fromPrimitiveString(type), false, value);
  }

  static Column changing(String name, String type, LongFunction<@Nullable Object> value) {
    return new Column(name, Types.fromPrimitiveString(type), true, value);
  }

  static Column nested(String name, Column... members) {
    List<Column> columns = List.of(members);
    return new Column(
        name,
        struct(columns, 0),
        true,
        bits -> {
          @Nullable Object[] struct = new Object[members.length];
          fill(columns, bits, bits, struct, 0);
          return struct;
        });
  }

  /** The first {@code required} columns cannot be null. Field ids are unique on one level only. */
  static Types.StructType struct(List<Column> columns, int required) {
    List<NestedField> fields = new ArrayList<>();
    for (Column column : columns) {
      NestedField field = NestedField.optional(fields.size() + 1, column.name, column.type);
      fields.add(fields.size() < required ? field.asRequired() : field);
    }
    return Types.StructType.of(fields);
  }

  /** Fills the row from column {@code from} on. */
  static void fill(
      List<Column> columns, long fixedBits, long changingBits, @Nullable Object[] row, int from) {
    for (int i = from; i < row.length; i++) {
      Column column = columns.get(i);
      row[i] = column.value.apply(Bits.mix((column.changes ? changingBits : fixedBits) + i) >>> 1);
    }
  }

  Column nullIn(int percent) {
    return new Column(
        name,
        type,
        changes,
        bits -> (Bits.mix(bits) >>> 1) % 100 < percent ? null : value.apply(bits));
  }
}
