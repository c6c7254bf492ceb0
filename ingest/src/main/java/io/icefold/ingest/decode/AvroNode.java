package io.icefold.ingest.decode;

import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** An Avro schema, laid out for reading its binary encoding. */
final class AvroNode {
  final Schema.Type type;

  /** A record's fields, a union's branches, or the one type inside an array or a map. */
  final AvroNode[] parts;

  /** A record's field names, or an enum's symbols. */
  final List<String> names;

  final int fixedSize;

  /** For a schema that {@link AvroTypes} has found to be within the limits. */
  AvroNode(Schema schema) {
    type = schema.getType();
    parts = partsOf(schema).map(AvroNode::new).toArray(AvroNode[]::new);
    names =
        switch (type) {
          case RECORD -> schema.getFields().stream().map(Schema.Field::name).toList();
          case ENUM -> schema.getEnumSymbols();
          default -> List.of();
        };
    fixedSize = type == Schema.Type.FIXED ? schema.getFixedSize() : 0;
  }

  static Stream<Schema> partsOf(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> schema.getFields().stream().map(Schema.Field::schema);
      case UNION -> schema.getTypes().stream();
      case ARRAY -> Stream.of(schema.getElementType());
      case MAP -> Stream.of(schema.getValueType());
      default -> Stream.empty();
    };
  }
}
