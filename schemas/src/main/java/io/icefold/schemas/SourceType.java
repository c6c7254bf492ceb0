package io.icefold.schemas;

import io.icefold.schemas.SourceRules.From;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a value in a record means, and how it is spelled.
 *
 * @param name the schema's name, or empty
 * @param from the unit or encoding; null where there is one only, or where it is not known
 * @param precision a decimal's digits, 0 if they vary; the length of a bit string
 * @param fields a struct's fields, a list's element, or a map's key and value
 */
public record SourceType(
    Kind kind,
    String name,
    @Nullable From from,
    int precision,
    int scale,
    List<SourceField> fields) {

  /** The type of every value in a record without a schema. */
  public static final SourceType UNTYPED = of(Kind.UNTYPED);

  static final int MAX_PRECISION = 38;

  /** The families of values. */
  public enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    BYTES,
    /** Little-endian, with or without the high zero bytes. */
    BITS,
    UUID,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    STRUCT,
    LIST,
    MAP,
    UNTYPED
  }

  public static SourceType of(Kind kind) {
    return of(kind, null);
  }

  public static SourceType of(Kind kind, @Nullable From from) {
    return new SourceType(kind, "", from, 0, 0, List.of());
  }

  public static SourceType decimal(int precision, int scale) {
    return new SourceType(Kind.DECIMAL, "", From.BASE64, precision, scale, List.of());
  }

  public static SourceType struct(List<SourceField> fields) {
    return nested(Kind.STRUCT, fields);
  }

  public static SourceType list(SourceType element) {
    return nested(Kind.LIST, List.of(SourceField.part("element", element)));
  }

  public static SourceType map(SourceType key, SourceType value) {
    return nested(
        Kind.MAP, List.of(SourceField.part("key", key), SourceField.part("value", value)));
  }

  private static SourceType nested(Kind kind, List<SourceField> fields) {
    return new SourceType(kind, "", null, 0, 0, List.copyOf(fields));
  }

  public SourceType withName(String newName) {
    return new SourceType(kind, newName, from, precision, scale, fields);
  }

  public SourceType withFields(List<SourceField> newFields) {
    return new SourceType(kind, name, from, precision, scale, List.copyOf(newFields));
  }

  public @Nullable SourceField field(String fieldName) {
    return fields.stream().filter(field -> field.name().equals(fieldName)).findAny().orElse(null);
  }

  /** An Iceberg struct cannot be empty, so a struct without fields counts as text. */
  public boolean isNested() {
    return !fields.isEmpty();
  }

  public boolean isTemporal() {
    return kind == Kind.DATE
        || kind == Kind.TIME
        || kind == Kind.TIMESTAMP
        || kind == Kind.TIMESTAMPTZ;
  }

  /** The type of the column that a value gets by default. A nested value's is its JSON text. */
  public Type.PrimitiveType natural() {
    return switch (kind) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> naturalDecimal();
      case BYTES, BITS -> Types.BinaryType.get();
      case UUID -> Types.UUIDType.get();
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMPTZ -> Types.TimestampType.withZone();
      case STRING, STRUCT, LIST, MAP, UNTYPED -> Types.StringType.get();
    };
  }

  /** Databases allow a negative scale, and one above the precision. Iceberg allows neither. */
  private Type.PrimitiveType naturalDecimal() {
    long digits = scale < 0 ? (long) precision - scale : Math.max(precision, scale);
    return precision <= 0 || digits > MAX_PRECISION
        ? Types.StringType.get()
        : Types.DecimalType.of((int) digits, Math.max(scale, 0));
  }
}
