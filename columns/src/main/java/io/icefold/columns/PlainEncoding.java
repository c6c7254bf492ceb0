package io.icefold.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Parquet's PLAIN encoding of every physical type but booleans, to and from slots. */
final class PlainEncoding {
  private final PrimitiveTypeName kind;

  /** The bytes of a value, or of its length for BINARY. */
  final int width;

  PlainEncoding(PrimitiveType type) {
    this.kind = type.getPrimitiveTypeName();
    this.width =
        switch (kind) {
          case INT64, DOUBLE -> Long.BYTES;
          case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
          default -> Integer.BYTES;
        };
  }

  void encode(long[] slots, int count, byte[] data, ByteBuilder out) {
    switch (kind) {
      case BINARY -> encodeBinary(slots, count, data, out);
      case FIXED_LEN_BYTE_ARRAY -> {
        for (int i = 0; i < count; i++) {
          out.add(data, Bytes.offset(slots[i]), width);
        }
      }
      default -> {
        ByteBuffer into =
            ByteBuffer.wrap(out.reserve((long) count * width), out.size, count * width)
                .order(ByteOrder.LITTLE_ENDIAN);
        if (width == Long.BYTES) {
          into.asLongBuffer().put(slots, 0, count);
        } else {
          for (int i = 0; i < count; i++) {
            Bytes.putInt(out.array, out.size + i * Integer.BYTES, (int) slots[i]);
          }
        }
        out.size += count * width;
      }
    }
  }

  private static void encodeBinary(long[] slices, int count, byte[] data, ByteBuilder out) {
    long total = (long) count * Integer.BYTES;
    for (int i = 0; i < count; i++) {
      total += Bytes.length(slices[i]);
    }
    byte[] into = out.reserve(total);
    int at = out.size;
    for (int i = 0; i < count; i++) {
      int length = Bytes.length(slices[i]);
      Bytes.putInt(into, at, length);
      Bytes.append(data, Bytes.offset(slices[i]), length, into, at + Integer.BYTES);
      at += Integer.BYTES + length;
    }
    out.size = at;
  }

  /** Reads values at {@code start}, bytes as slices of {@code page}. Returns where they end. */
  int decode(byte[] page, int start, long[] slots, int count) {
    if (kind == PrimitiveTypeName.BINARY) {
      int at = start;
      for (int i = 0; i < count; i++) {
        int length = Bytes.getInt(page, at);
        slots[i] = Bytes.slice(at + Integer.BYTES, length);
        at += Integer.BYTES + length;
      }
      return at;
    }
    if (kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
      for (int i = 0; i < count; i++) {
        slots[i] = Bytes.slice(start + i * width, width);
      }
    } else if (width == Long.BYTES) {
      ByteBuffer.wrap(page, start, count * width)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asLongBuffer()
          .get(slots, 0, count);
    } else {
      for (int i = 0; i < count; i++) {
        slots[i] = Bytes.getInt(page, start + i * Integer.BYTES);
      }
    }
    return start + count * width;
  }
}
