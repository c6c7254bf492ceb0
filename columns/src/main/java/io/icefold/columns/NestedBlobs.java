package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Structs, lists and maps as bytes. The layout is never stored, so it is free to change. */
final class NestedBlobs {
  private final byte[] bytes;
  private int at;

  private NestedBlobs(byte[] bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  static byte[] encode(Type type, Object value) {
    ByteBuilder out = new ByteBuilder();
    write(type, value, out);
    return out.toArray();
  }

  static Object decode(Type type, byte[] bytes, int offset) {
    return requireNonNull(new NestedBlobs(bytes, offset).read(type));
  }

  private static void write(Type type, @Nullable Object value, ByteBuilder out) {
    out.addByte(value == null ? 0 : 1);
    if (value == null) {
      return;
    }
    if (type instanceof Types.StructType struct) {
      List<NestedField> fields = struct.fields();
      for (int i = 0; i < fields.size(); i++) {
        write(fields.get(i).type(), ((StructLike) value).get(i, Object.class), out);
      }
    } else if (type instanceof Types.ListType list) {
      out.addInt(((Collection<?>) value).size());
      for (Object element : (Collection<?>) value) {
        write(list.elementType(), element, out);
      }
    } else if (type instanceof Types.MapType map) {
      out.addInt(((Map<?, ?>) value).size());
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        write(map.keyType(), entry.getKey(), out);
        write(map.valueType(), entry.getValue(), out);
      }
    } else if (Values.isLong(type)) {
      out.addLong(Values.toLong(type, value));
    } else {
      byte[] content = Values.toBytes(type, value);
      out.addInt(content.length);
      out.add(content, 0, content.length);
    }
  }

  private @Nullable Object read(Type type) {
    if (bytes[advance(1)] == 0) {
      return null;
    }
    if (type instanceof Types.StructType struct) {
      StructLike record = GenericRecord.create(struct);
      for (int i = 0; i < record.size(); i++) {
        record.set(i, read(struct.fields().get(i).type()));
      }
      return record;
    }
    if (Values.isLong(type)) {
      return Values.fromLong(type, Bytes.getLong(bytes, advance(Long.BYTES)));
    }
    int count = Bytes.getInt(bytes, advance(Integer.BYTES));
    if (type instanceof Types.ListType list) {
      List<@Nullable Object> elements = new ArrayList<>(count);
      for (int i = 0; i < count; i++) {
        elements.add(read(list.elementType()));
      }
      return elements;
    }
    if (type instanceof Types.MapType map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < count; i++) {
        entries.put(read(map.keyType()), read(map.valueType()));
      }
      return entries;
    }
    return Values.fromBytes(type, bytes, advance(count), count);
  }

  private int advance(int length) {
    at += length;
    return at - length;
  }
}
