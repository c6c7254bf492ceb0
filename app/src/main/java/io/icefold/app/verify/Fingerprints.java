package io.icefold.app.verify;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** 64-bit hashes of values in the form that {@link Kind} gives them. */
final class Fingerprints {
  private Fingerprints() {}

  static long ofRow(@Nullable Object[] row) {
    long hash = 0;
    for (Object value : row) {
      hash = mix(hash, of(value));
    }
    return hash;
  }

  static long[] ofColumns(@Nullable Object[] row) {
    return Arrays.stream(row).mapToLong(Fingerprints::of).toArray();
  }

  /** Each class starts from a seed of its own, so that 0, 0.0, "" and null all differ. */
  static long of(@Nullable Object value) {
    if (value == null) {
      return 0;
    } else if (value instanceof Long whole) {
      return mix(1, whole);
    } else if (value instanceof String text) {
      return mix(2, hash(text.getBytes(StandardCharsets.UTF_8)));
    } else if (value instanceof Double real) {
      // Adding zero turns -0.0 into 0.0, which SQL holds equal.
      return mix(3, Double.doubleToLongBits(real + 0.0));
    } else if (value instanceof BigDecimal decimal) {
      return mix(mix(4, decimal.scale()), hash(decimal.unscaledValue().toByteArray()));
    } else if (value instanceof ByteBuffer bytes) {
      return mix(5, hash(ByteBuffers.toByteArray(bytes)));
    } else if (value instanceof List<?> list) {
      long hash = 6;
      for (Object element : list) {
        hash = mix(hash, of(element));
      }
      return hash;
    } else if (value instanceof Map<?, ?> map) {
      long sum = 0;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        sum += mix(of(entry.getKey()), of(entry.getValue()));
      }
      return mix(7, sum);
    }
    return mix(8, of(value.toString()));
  }

  private static long hash(byte[] bytes) {
    long hash = bytes.length;
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    while (rest.remaining() >= Long.BYTES) {
      hash = mix(hash, rest.getLong());
    }
    long tail = 0;
    while (rest.hasRemaining()) {
      tail = tail << Byte.SIZE | Byte.toUnsignedLong(rest.get());
    }
    return mix(hash, tail);
  }

  /** One-to-one in each argument, so a change to one column always changes the row's hash. */
  private static long mix(long hash, long value) {
    long bits = hash * 0x9E3779B97F4A7C15L + value + 1;
    bits = (bits ^ (bits >>> 32)) * 0xD6E8FEB86659FD93L;
    return bits ^ (bits >>> 29);
  }
}
