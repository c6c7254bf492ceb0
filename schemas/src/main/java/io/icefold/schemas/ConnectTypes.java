package io.icefold.schemas;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The meaning of Kafka Connect's schemas, and of the names that Connect and Debezium give them. */
public final class ConnectTypes {
  private static final String CONNECT = "org.apache.kafka.connect.data.";
  private static final String TIME = "io.debezium.time.";
  private static final String DATA = "io.debezium.data.";

  /** PostgreSQL's money has a scale, no precision, and 64 bits. */
  private static final int MONEY_SCALE = 2;

  private static final int MONEY_PRECISION = 19;

  private ConnectTypes() {}

  /** Reads the {@code schema} that JsonConverter puts beside a payload. */
  public static SourceType parse(@Nullable Object schema) {
    Map<?, ?> node = object(schema);
    SourceType base =
        switch (String.valueOf(node.get("type"))) {
          case "boolean" -> SourceType.of(Kind.BOOLEAN);
          case "int8", "int16", "int32" -> SourceType.of(Kind.INT);
          case "int64" -> SourceType.of(Kind.LONG);
          case "float", "float32" -> SourceType.of(Kind.FLOAT);
          case "double", "float64" -> SourceType.of(Kind.DOUBLE);
          case "string" -> SourceType.of(Kind.STRING);
          case "bytes" -> SourceType.of(Kind.BYTES, From.BASE64);
          case "array" -> SourceType.list(parse(node.get("items")));
          case "map" -> SourceType.map(parse(node.get("keys")), parse(node.get("values")));
          case "struct" -> SourceType.struct(fields(node.get("fields")));
          default -> throw malformed("a type that Kafka Connect does not have");
        };
    return node.get("name") instanceof String name
        ? named(base, name, node.get("parameters") instanceof Map<?, ?> map ? map : Map.of())
        : base;
  }

  /** What a schema's name makes of its plain type. An unknown name changes nothing. */
  public static SourceType named(SourceType base, String name, Map<?, ?> parameters) {
    SourceType meaning =
        switch (name) {
          case CONNECT + "Decimal" -> decimal(parameters);
          case DATA + "VariableScaleDecimal" -> SourceType.decimal(0, 0);
          case DATA + "Uuid" -> SourceType.of(Kind.UUID);
          case DATA + "Bits" -> bits(number(parameters, "length", 0));
          case DATA + "geometry.Point" -> point(base);
          case CONNECT + "Date", TIME + "Date" -> SourceType.of(Kind.DATE);
          case TIME + "IsoDate" -> SourceType.of(Kind.DATE, From.TEXT);
          case CONNECT + "Time", TIME + "Time" -> SourceType.of(Kind.TIME, From.MILLIS);
          case TIME + "MicroTime" -> SourceType.of(Kind.TIME, From.MICROS);
          case TIME + "NanoTime" -> SourceType.of(Kind.TIME, From.NANOS);
          case TIME + "IsoTime" -> SourceType.of(Kind.TIME, From.TEXT);
          case CONNECT + "Timestamp", TIME + "Timestamp" ->
              SourceType.of(Kind.TIMESTAMP, From.MILLIS);
          case TIME + "MicroTimestamp" -> SourceType.of(Kind.TIMESTAMP, From.MICROS);
          case TIME + "NanoTimestamp" -> SourceType.of(Kind.TIMESTAMP, From.NANOS);
          case TIME + "IsoTimestamp" -> SourceType.of(Kind.TIMESTAMP, From.TEXT);
          case TIME + "ZonedTimestamp" -> SourceType.of(Kind.TIMESTAMPTZ, From.TEXT);
          default -> base;
        };
    return meaning.withName(name);
  }

  private static SourceType decimal(Map<?, ?> parameters) {
    if (!parameters.containsKey("scale")) {
      throw malformed("a decimal without a scale");
    }
    int scale = number(parameters, "scale", 0);
    int assumed = scale == MONEY_SCALE ? MONEY_PRECISION : SourceType.MAX_PRECISION;
    return SourceType.decimal(number(parameters, "connect.decimal.precision", assumed), scale);
  }

  /** A bit string without a bound declares the largest int as its length. */
  private static SourceType bits(int length) {
    int bound = length < 0 || length > Limits.RECORD_BYTES ? 0 : length;
    return new SourceType(Kind.BITS, "", From.BASE64, bound, 0, List.of());
  }

  private static SourceType point(SourceType base) {
    return base.withFields(
        base.fields().stream().filter(field -> List.of("x", "y").contains(field.name())).toList());
  }

  private static List<SourceField> fields(@Nullable Object nodes) {
    if (!(nodes instanceof List<?> list)) {
      throw malformed("a struct without a list of fields");
    }
    List<SourceField> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Object each : list) {
      Map<?, ?> node = object(each);
      if (!(node.get("field") instanceof String name) || !names.add(name)) {
        throw malformed("a field without a name of its own");
      }
      boolean optional = Boolean.TRUE.equals(node.get("optional"));
      fields.add(new SourceField(name, parse(node), optional, node.get("default")));
    }
    return fields;
  }

  private static int number(Map<?, ?> parameters, String name, int otherwise) {
    Object value = parameters.get(name);
    try {
      return value == null ? otherwise : Integer.parseInt(value.toString());
    } catch (NumberFormatException e) {
      throw malformed("a " + name + " that is no number");
    }
  }

  private static Map<?, ?> object(@Nullable Object node) {
    if (node instanceof Map<?, ?> map) {
      return map;
    }
    throw malformed("a type that is no object");
  }

  private static BadRecordException malformed(String what) {
    return new BadRecordException(
        "The record's schema has " + what + ". Check what produces this topic.");
  }
}
