package io.icefold.app.inspect;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** Iceberg's JSON form of a value, but with structs and maps as objects by name. */
final class JsonValues {
  private JsonValues() {}

  static void write(Type type, @Nullable Object value, JsonGenerator json) throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.typeId()) {
      case STRUCT -> {
        json.writeStartObject();
        int position = 0;
        for (NestedField field : type.asStructType().fields()) {
          json.writeFieldName(field.name());
          write(field.type(), ((StructLike) value).get(position++, Object.class), json);
        }
        json.writeEndObject();
      }
      case LIST -> {
        json.writeStartArray();
        for (Object element : (List<?>) value) {
          write(type.asListType().elementType(), element, json);
        }
        json.writeEndArray();
      }
      case MAP -> {
        json.writeStartObject();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          json.writeFieldName(text(type.asMapType().keyType(), entry.getKey()));
          write(type.asMapType().valueType(), entry.getValue(), json);
        }
        json.writeEndObject();
      }
      case VARIANT -> write(((Variant) value).value(), json);
      case GEOMETRY, GEOGRAPHY -> SingleValueParser.toJson(Types.BinaryType.get(), value, json);
      default -> SingleValueParser.toJson(type, value, json);
    }
  }

  /** The JSON form, without the quotes around a string. */
  static String text(Type type, @Nullable Object value) {
    String json = JsonUtil.generate(generator -> write(type, value, generator), false);
    return json.startsWith("\"") ? JsonUtil.parse(json, JsonNode::asText) : json;
  }

  private static void write(VariantValue value, JsonGenerator json) throws IOException {
    switch (value.type()) {
      case OBJECT -> {
        json.writeStartObject();
        for (String name : value.asObject().fieldNames()) {
          json.writeFieldName(name);
          write(value.asObject().get(name), json);
        }
        json.writeEndObject();
      }
      case ARRAY -> {
        json.writeStartArray();
        for (int i = 0; i < value.asArray().numElements(); i++) {
          write(value.asArray().get(i), json);
        }
        json.writeEndArray();
      }
      case DATE -> writeAs(Types.DateType.get(), value, json);
      case TIME -> writeAs(Types.TimeType.get(), value, json);
      case TIMESTAMPTZ -> writeAs(Types.TimestampType.withZone(), value, json);
      case TIMESTAMPNTZ -> writeAs(Types.TimestampType.withoutZone(), value, json);
      case TIMESTAMPTZ_NANOS -> writeAs(Types.TimestampNanoType.withZone(), value, json);
      case TIMESTAMPNTZ_NANOS -> writeAs(Types.TimestampNanoType.withoutZone(), value, json);
      case BINARY -> writeAs(Types.BinaryType.get(), value, json);
      case UUID -> writeAs(Types.UUIDType.get(), value, json);
      default -> json.writeObject(value.asPrimitive().get());
    }
  }

  private static void writeAs(Type type, VariantValue value, JsonGenerator json)
      throws IOException {
    write(type, value.asPrimitive().get(), json);
  }
}
