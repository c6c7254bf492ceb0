package io.icefold.ingest.decode;

import io.icefold.schemas.ConnectTypes;
import io.icefold.schemas.Limits;
import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType;
import io.icefold.schemas.SourceType.Kind;
import java.util.List;
import java.util.Map;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;

/** The meaning of Avro schemas: Connect's names where a converter wrote them, else Avro's own. */
final class AvroTypes {
  /** An envelope has its row twice, and each optional field is a union of two. */
  private static final int MAX_NODES = 8 * Limits.COLUMNS;

  private static final int MAX_DEPTH = 2 * Limits.NESTING + 4;

  private AvroTypes() {}

  static SourceType of(Schema schema) {
    nodesLeft(schema, MAX_DEPTH, MAX_NODES);
    return typeOf(schema);
  }

  /** A named type may hold itself, or double at each level. */
  private static int nodesLeft(Schema schema, int levels, int nodes) {
    if (levels == 0) {
      throw Limits.tooDeep();
    }
    if (nodes == 0) {
      throw Limits.tooManyColumns();
    }
    int left = nodes - 1;
    for (Schema part : AvroNode.partsOf(schema).toList()) {
      left = nodesLeft(part, levels - 1, left);
    }
    return left;
  }

  private static SourceType typeOf(Schema declared) {
    Schema schema = withoutNull(declared);
    SourceType plain =
        switch (schema.getType()) {
          case BOOLEAN -> SourceType.of(Kind.BOOLEAN);
          case INT -> SourceType.of(Kind.INT);
          case LONG -> SourceType.of(Kind.LONG);
          case FLOAT -> SourceType.of(Kind.FLOAT);
          case DOUBLE -> SourceType.of(Kind.DOUBLE);
          case STRING, ENUM -> SourceType.of(Kind.STRING);
          case BYTES, FIXED -> SourceType.of(Kind.BYTES, From.BASE64);
          case ARRAY -> array(schema.getElementType());
          case MAP -> SourceType.map(SourceType.of(Kind.STRING), typeOf(schema.getValueType()));
          case RECORD ->
              SourceType.struct(schema.getFields().stream().map(AvroTypes::field).toList());
          case UNION, NULL -> SourceType.UNTYPED;
        };
    String name = schema.getProp("connect.name");
    if (name == null && schema.getType() == Schema.Type.RECORD) {
      name = schema.getFullName();
    }
    if (name == null) {
      return logical(schema, plain);
    }
    Map<?, ?> parameters =
        schema.getObjectProp("connect.parameters") instanceof Map<?, ?> map ? map : Map.of();
    // Some converters keep a decimal's scale only in Avro's own properties.
    return "decimal".equals(schema.getProp("logicalType")) && !parameters.containsKey("scale")
        ? logical(schema, plain)
        : ConnectTypes.named(plain, name, parameters);
  }

  private static SourceType logical(Schema schema, SourceType plain) {
    return switch (String.valueOf(schema.getProp("logicalType"))) {
      case "decimal" -> SourceType.decimal(number(schema, "precision"), number(schema, "scale"));
      case "uuid" -> SourceType.of(Kind.UUID);
      case "date" -> SourceType.of(Kind.DATE);
      case "time-millis" -> SourceType.of(Kind.TIME, From.MILLIS);
      case "time-micros" -> SourceType.of(Kind.TIME, From.MICROS);
      case "timestamp-millis" -> SourceType.of(Kind.TIMESTAMPTZ, From.MILLIS);
      case "timestamp-micros" -> SourceType.of(Kind.TIMESTAMPTZ, From.MICROS);
      case "timestamp-nanos" -> SourceType.of(Kind.TIMESTAMPTZ, From.NANOS);
      case "local-timestamp-millis" -> SourceType.of(Kind.TIMESTAMP, From.MILLIS);
      case "local-timestamp-micros" -> SourceType.of(Kind.TIMESTAMP, From.MICROS);
      case "local-timestamp-nanos" -> SourceType.of(Kind.TIMESTAMP, From.NANOS);
      default -> plain;
    };
  }

  /** Connect writes a map whose keys are not text as an array of entries. */
  private static SourceType array(Schema element) {
    SourceType type = typeOf(element);
    boolean isEntry =
        type.fields().size() == 2
            && (type.name().endsWith(".MapEntry")
                || "MapEntry".equals(withoutNull(element).getProp("connect.internal.type")));
    return isEntry
        ? SourceType.map(type.fields().get(0).type(), type.fields().get(1).type())
        : SourceType.list(type);
  }

  private static SourceField field(Schema.Field field) {
    Object value = field.hasDefaultValue() ? field.defaultVal() : null;
    Object spelled = value instanceof Integer whole ? Long.valueOf(whole) : value;
    return new SourceField(
        field.name(),
        typeOf(field.schema()),
        field.schema().isNullable(),
        spelled instanceof JsonProperties.Null ? null : spelled);
  }

  private static Schema withoutNull(Schema schema) {
    if (!schema.isUnion()) {
      return schema;
    }
    List<Schema> branches = schema.getTypes().stream().filter(each -> !each.isNullable()).toList();
    return branches.size() == 1 ? branches.get(0) : schema;
  }

  private static int number(Schema schema, String property) {
    return schema.getObjectProp(property) instanceof Integer number ? number : 0;
  }
}
