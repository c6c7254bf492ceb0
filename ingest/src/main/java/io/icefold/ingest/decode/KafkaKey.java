package io.icefold.ingest.decode;

import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceType;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka key's fields. Bare text, bytes or a single number has none.
 *
 * @param type a struct, whose fields are untyped when the key has no schema
 */
record KafkaKey(SourceType type, Map<String, @Nullable Object> values) {
  static final KafkaKey NONE = new KafkaKey(SourceType.struct(List.of()), Map.of());

  static KafkaKey of(@Nullable Message key) {
    Map<String, @Nullable Object> values = key == null ? null : Message.fields(key.payload());
    if (key == null || values == null) {
      return NONE;
    }
    if (key.shape().type.kind() == SourceType.Kind.STRUCT) {
      return new KafkaKey(key.shape().type, values);
    }
    List<SourceField> fields =
        values.keySet().stream().map(name -> SourceField.part(name, SourceType.UNTYPED)).toList();
    return new KafkaKey(SourceType.struct(fields), values);
  }

  /** A key without fields as the value of one column. */
  static KafkaKey bare(Message key, NestedField column) {
    Object value = key.payload();
    boolean isRawText =
        key.shape().isUntyped()
            && !(value instanceof String)
            && (value == null || column.type().typeId() == Type.TypeID.STRING);
    if (isRawText) {
      ByteBuffer bytes = key.bytes();
      int from = bytes.arrayOffset() + bytes.position();
      value = JsonTrees.decode(bytes.array(), from, bytes.remaining()).toString();
    }
    return new KafkaKey(
        SourceType.struct(List.of(SourceField.part(column.name(), key.shape().type))),
        Collections.singletonMap(column.name(), value));
  }

  List<String> names() {
    return type.fields().stream().map(SourceField::name).toList();
  }
}
