package io.icefold.bench.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A struct's schema as Kafka Connect's JSON and Avro converters write it. */
final class ConnectSchemas {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private record Primitive(String json, String avro, @Nullable String logical) {}

  private ConnectSchemas() {}

  static ObjectNode json(String table, NestedField field) {
    ObjectNode node = NODES.objectNode();
    if (field.type().isStructType()) {
      ArrayNode fields = node.put("type", "struct").putArray("fields");
      for (NestedField member : field.type().asStructType().fields()) {
        fields.add(json(table, member).put("field", member.name()));
      }
      return node.put("optional", field.isOptional())
          .put("name", Envelope.structName(table, field.name()));
    }
    Primitive primitive = primitive(field.type());
    node.put("type", primitive.json).put("optional", field.isOptional());
    return describe(node, "", field.type());
  }

  /** {@code defined} collects the names of records, since Avro spells each out only once. */
  static JsonNode avro(String table, NestedField field, Set<String> defined) {
    JsonNode type;
    String name = Envelope.structName(table, field.name());
    if (!field.type().isStructType()) {
      Primitive primitive = primitive(field.type());
      type =
          primitive.logical == null
              ? NODES.textNode(primitive.avro)
              : describe(NODES.objectNode().put("type", primitive.avro), "connect.", field.type());
    } else if (defined.add(name)) {
      ObjectNode record = NODES.objectNode().put("type", "record").put("name", name);
      ArrayNode fields = record.putArray("fields");
      for (NestedField member : field.type().asStructType().fields()) {
        fields.addObject().put("name", member.name()).set("type", avro(table, member, defined));
      }
      type = record.put("connect.name", name);
    } else {
      type = NODES.textNode(name);
    }
    return field.isOptional() ? NODES.arrayNode().add("null").add(type) : type;
  }

  private static ObjectNode describe(ObjectNode node, String prefix, Type type) {
    String logical = primitive(type).logical;
    if (logical != null) {
      node.put(prefix + "name", logical).put(prefix + "version", 1);
    }
    if (type instanceof Types.DecimalType decimal) {
      node.putObject(prefix + "parameters")
          .put("scale", String.valueOf(decimal.scale()))
          .put("connect.decimal.precision", String.valueOf(decimal.precision()));
    }
    return node;
  }

  private static Primitive primitive(Type type) {
    return switch (type.typeId()) {
      case INTEGER -> new Primitive("int32", "int", null);
      case LONG -> new Primitive("int64", "long", null);
      case DATE -> new Primitive("int32", "int", "io.debezium.time.Date");
      case TIMESTAMP -> new Primitive("int64", "long", "io.debezium.time.MicroTimestamp");
      case DECIMAL -> new Primitive("bytes", "bytes", "org.apache.kafka.connect.data.Decimal");
      case UUID -> new Primitive("string", "string", "io.debezium.data.Uuid");
      default -> new Primitive(type.toString(), type.toString(), null);
    };
  }
}
