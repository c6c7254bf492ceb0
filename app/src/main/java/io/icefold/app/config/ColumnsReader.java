package io.icefold.app.config;

import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceRules.From;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Reads the entries under {@code columns}. */
final class ColumnsReader {
  static final List<String> KEYS = List.of("type", "from");

  private static final Map<String, String> SQL_NAMES =
      Map.of(
          "bool", "boolean",
          "integer", "int",
          "smallint", "int",
          "bigint", "long",
          "text", "string",
          "varchar", "string");

  private static final String TYPES =
      """
      Choose boolean, int, long, float, double, 'decimal(P,S)' (in quotes, P up to 38), date, \
      time, timestamp, timestamptz, timestamp_ns, timestamptz_ns, string, uuid, binary, \
      'fixed[N]' or variant.""";

  private ColumnsReader() {}

  static ColumnOverride read(Setting column) {
    if (!column.isSection()) {
      return new ColumnOverride(column.parse(ColumnsReader::type, TYPES), null);
    }
    // Before the other keys, because an unquoted decimal(12,2) leaves a stray key behind.
    Optional<Type> parsed =
        Optional.ofNullable(column.entries().get("type"))
            .map(name -> name.parse(ColumnsReader::type, TYPES));
    Optional<Setting> spelling = Section.of(column, KEYS).get("from");
    Type type = parsed.orElseThrow(() -> column.error("needs a 'type'. " + TYPES));
    if (spelling.isEmpty()) {
      return new ColumnOverride(type, null);
    }
    From from = spelling.get().oneOf(From.values());
    if (!canSpell(from, type)) {
      throw spelling
          .get()
          .invalid(
              "A column of type %s cannot be read from that: base64 is for decimals and bytes; millis, micros and nanos are for dates and times."
                  .formatted(type));
    }
    return new ColumnOverride(type, from);
  }

  private static boolean canSpell(From from, Type type) {
    return switch (type.typeId()) {
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> from != From.BASE64;
      case DECIMAL, BINARY, FIXED, UUID, STRING, INTEGER, LONG ->
          from == From.BASE64 || from == From.TEXT;
      default -> from == From.TEXT;
    };
  }

  private static Optional<Type> type(String text) {
    String name = text.toLowerCase(Locale.ROOT).replace(" ", "").replace("numeric(", "decimal(");
    try {
      Type type = Types.fromTypeName(SQL_NAMES.getOrDefault(name, name));
      boolean usable =
          switch (type.typeId()) {
            case UNKNOWN, GEOMETRY, GEOGRAPHY -> false;
            case DECIMAL -> {
              Types.DecimalType decimal = (Types.DecimalType) type;
              yield decimal.precision() > 0 && decimal.scale() <= decimal.precision();
            }
            default -> true;
          };
      return usable ? Optional.of(type) : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
