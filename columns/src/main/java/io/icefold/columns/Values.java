package io.icefold.columns;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;

/**
 * Converts between Iceberg's internal values and the two forms that batches hold.
 *
 * <ul>
 *   <li>A long: boolean (0 or 1), int, long, date, time, timestamps, float and double (raw bits),
 *       and decimals of up to 18 digits (unscaled).
 *   <li>Bytes: string (UTF-8), binary, fixed, UUID (big-endian), wider decimals (two's complement,
 *       big-endian, any length), and nested values as a blob that is valid for its exact type only.
 * </ul>
 */
public final class Values {
  private static final int MAX_LONG_DIGITS = 18;

  private Values() {}

  public static boolean isLong(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> true;
      case DECIMAL -> ((Types.DecimalType) type).precision() <= MAX_LONG_DIGITS;
      default -> false;
    };
  }

  public static long toLong(Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits(((Number) value).doubleValue());
      case DECIMAL -> unscaled(type, value).longValueExact();
      default -> ((Number) value).longValue();
    };
  }

  public static Object fromLong(Type type, long value) {
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(value != 0);
      case INTEGER, DATE -> Integer.valueOf((int) value);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) value));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(value));
      case DECIMAL -> BigDecimal.valueOf(value, scale(type));
      default -> Long.valueOf(value);
    };
  }

  public static byte[] toBytes(Type type, Object value) {
    return switch (type.typeId()) {
      case STRING -> value.toString().getBytes(StandardCharsets.UTF_8);
      case UUID -> UUIDUtil.convert((UUID) value);
      case DECIMAL -> unscaled(type, value).toByteArray();
      case STRUCT, LIST, MAP -> NestedBlobs.encode(type, value);
      case VARIANT -> variantBytes((Variant) value);
      default ->
          value instanceof byte[] bytes ? bytes : ByteBuffers.toByteArray((ByteBuffer) value);
    };
  }

  /** The result shares nothing with {@code bytes}. */
  public static Object fromBytes(Type type, byte[] bytes, int offset, int length) {
    return switch (type.typeId()) {
      case STRING -> new String(bytes, offset, length, StandardCharsets.UTF_8);
      case UUID -> UUIDUtil.convert(bytes, offset);
      case DECIMAL -> new BigDecimal(new BigInteger(bytes, offset, length), scale(type));
      case STRUCT, LIST, MAP -> NestedBlobs.decode(type, bytes, offset);
      case VARIANT -> Variant.from(copy(bytes, offset, length).order(ByteOrder.LITTLE_ENDIAN));
      default -> copy(bytes, offset, length);
    };
  }

  /** The number that the raw bits of a float or a double stand for. */
  static double toDouble(Type.TypeID kind, long bits) {
    return kind == Type.TypeID.FLOAT
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  private static ByteBuffer copy(byte[] bytes, int offset, int length) {
    return ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length));
  }

  private static int scale(Type decimal) {
    return ((Types.DecimalType) decimal).scale();
  }

  private static BigInteger unscaled(Type decimal, Object value) {
    return ((BigDecimal) value).setScale(scale(decimal)).unscaledValue();
  }

  private static byte[] variantBytes(Variant variant) {
    int metadataLength = variant.metadata().sizeInBytes();
    byte[] bytes = new byte[metadataLength + variant.value().sizeInBytes()];
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    variant.metadata().writeTo(buffer, 0);
    variant.value().writeTo(buffer, metadataLength);
    return bytes;
  }
}
