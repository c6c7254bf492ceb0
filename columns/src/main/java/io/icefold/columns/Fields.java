package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Finds fields that may lie inside structs. */
final class Fields {
  private Fields() {}

  /** Whether {@code field} is the wanted one, or a struct with it somewhere inside. */
  static boolean holds(NestedField field, int fieldId) {
    return field.fieldId() == fieldId
        || (field.type() instanceof Types.StructType struct && holder(struct, fieldId) != null);
  }

  /** Whether the field, or a struct around it, is optional. */
  static boolean isNullable(Types.StructType struct, int fieldId) {
    NestedField holder = requireNonNull(holder(struct, fieldId));
    return holder.isOptional()
        || (holder.fieldId() != fieldId && isNullable(holder.type().asStructType(), fieldId));
  }

  /** The whole top-level columns that hold the fields, in the schema's order. */
  static Schema columnsHolding(Schema schema, Collection<Integer> fieldIds) {
    List<NestedField> columns = new ArrayList<>();
    for (NestedField column : schema.columns()) {
      if (fieldIds.stream().anyMatch(fieldId -> holds(column, fieldId))) {
        columns.add(column);
      }
    }
    return new Schema(columns);
  }

  /** A transform as a function of a field's internal values. */
  @SuppressWarnings("unchecked")
  static Function<@Nullable Object, @Nullable Object> bind(Transform<?, ?> transform, Type source) {
    return ((Transform<Object, Object>) transform).bind(source);
  }

  private static @Nullable NestedField holder(Types.StructType struct, int fieldId) {
    for (NestedField field : struct.fields()) {
      if (holds(field, fieldId)) {
        return field;
      }
    }
    return null;
  }
}
