package io.icefold.app.verify;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A source column and its place in the table. Both sides' values leave here in one form.
 *
 * @param field null when the table lacks the column, which is right only while it is all null
 */
record Column(SourceColumn source, @Nullable NestedField field, Kind kind) {
  /** Where a table is checked by itself, its own types stand in for the source's. */
  static Column alone(NestedField field) {
    Kind kind =
        switch (field.type().typeId()) {
          case STRING, UUID -> Kind.TEXT;
          case DATE -> Kind.DATE;
          case TIMESTAMP -> Kind.TIMESTAMP;
          default -> Kind.NUMBER;
        };
    return new Column(new SourceColumn(field.name(), "", false, false), field, kind);
  }

  static Column of(SourceColumn source, @Nullable NestedField field, Dialect dialect) {
    Kind kind = dialect.kind(source.type());
    if (field != null && kind == Kind.NUMBER) {
      // With decimal.handling.mode=double, the nearest double is what the user asked for.
      TypeID stored = element(field.type()).typeId();
      kind = stored == TypeID.DOUBLE ? Kind.DOUBLE : stored == TypeID.FLOAT ? Kind.FLOAT : kind;
    }
    return new Column(source, field, kind);
  }

  String name() {
    return source.name();
  }

  /** False for the likes of geometries and vectors, whose stored form is not known here. */
  boolean isComparable() {
    if (field == null) {
      return true;
    }
    Type stored = source.array() ? element(field.type()) : field.type();
    return stored.isPrimitiveType()
        || (kind == Kind.POINT && stored.isStructType())
        || (kind == Kind.HSTORE && stored.isMapType());
  }

  @Nullable Object read(ResultSet rows, int index) throws SQLException {
    if (!source.array()) {
      return readOne(rows, index);
    }
    Array array = rows.getArray(index);
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet each = array.getResultSet()) {
      while (each.next()) {
        elements.add(readOne(each, 2));
      }
    }
    return elements;
  }

  @Nullable Object adopt(@Nullable Object stored) {
    if (stored == null || field == null) {
      return null;
    }
    if (stored instanceof List<?> elements) {
      return elements.stream().map(this::adopt).toList();
    }
    if ((kind == Kind.TIME || kind == Kind.TIMESTAMP) && stored instanceof Number count) {
      return micros(count.longValue(), element(field.type()).typeId());
    }
    return kind.fromStored(stored);
  }

  private Object micros(long count, TypeID stored) {
    return switch (stored) {
      case TIMESTAMP_NANO -> Kind.number(BigDecimal.valueOf(count, 3));
      // Events without a schema leave the connector's bare count in the table.
      case INTEGER, LONG -> source.inMillis() ? count * 1000 : count;
      default -> count;
    };
  }

  private @Nullable Object readOne(ResultSet rows, int index) throws SQLException {
    if (kind == Kind.BYTES) {
      byte[] bytes = rows.getBytes(index);
      return bytes == null ? null : ByteBuffer.wrap(bytes);
    }
    String text = rows.getString(index);
    return text == null ? null : kind.fromText(text);
  }

  private static Type element(Type type) {
    return type.isListType() ? type.asListType().elementType() : type;
  }
}
