package io.icefold.columns;

import java.math.BigInteger;
import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * One field of a key, and its encoding as bytes that order as its values do. A type and its
 * promotions encode alike.
 *
 * @param type the source field's type
 * @param last whether no field follows in the key
 */
record KeyField(
    int fieldId,
    Type type,
    Transform<?, ?> transform,
    boolean nullable,
    boolean descending,
    boolean nullsFirst,
    boolean last) {

  private static final int SIGN_BIT = 0x80;

  /** Whether the field alone can be a key of one long. */
  boolean fitsLong() {
    Type result = transform.getResultType(type);
    return !nullable && Values.isLong(result) && result.typeId() != Type.TypeID.DECIMAL;
  }

  /** Whether the encoding runs to the end of the key, with nothing to mark where it stops. */
  boolean isOpenEnded() {
    return last && !descending;
  }

  boolean ordersLike(KeyField other) {
    return fieldId == other.fieldId
        && transform.toString().equals(other.transform.toString())
        && descending == other.descending
        && (nullsFirst == other.nullsFirst || !(nullable || other.nullable));
  }

  /** The batch's values of this field, transformed. */
  ColumnVector values(ColumnBatch batch) {
    ColumnVector source = batch.field(fieldId);
    if (transform.isIdentity()) {
      return source;
    }
    Function<@Nullable Object, @Nullable Object> function = Fields.bind(transform, type);
    ColumnVector result = new ColumnVector(transform.getResultType(type));
    for (int row = 0; row < batch.size(); row++) {
      result.add(function.apply(source.get(row)));
    }
    return result;
  }

  void encodeBare(ColumnVector values, Keys into) {
    Type.TypeID kind = values.type().typeId();
    long flip = descending ? -1 : 0;
    for (int row = 0; row < values.size; row++) {
      into.addBare(ordered(kind, values.slots[row]) ^ flip);
    }
  }

  void encode(ColumnVector values, int row, ByteBuilder out) {
    if (nullable) {
      out.addByte(values.isNull(row) == nullsFirst ? 0 : 1);
      if (values.isNull(row)) {
        return;
      }
    }
    int start = out.size;
    long slot = values.slots[row];
    Type.TypeID kind = values.type().typeId();
    if (kind == Type.TypeID.DECIMAL) {
      addDecimal(values, slot, out);
    } else if (values.isLong) {
      out.addLong(Long.reverseBytes(ordered(kind, slot) ^ Long.MIN_VALUE));
    } else if (isOpenEnded() || kind == Type.TypeID.UUID || kind == Type.TypeID.FIXED) {
      out.add(values.data(), Bytes.offset(slot), Bytes.length(slot));
    } else {
      addTerminated(values.data(), Bytes.offset(slot), Bytes.length(slot), out);
    }
    for (int i = start; descending && i < out.size; i++) {
      out.array[i] = (byte) ~out.array[i];
    }
  }

  private static long ordered(Type.TypeID kind, long value) {
    if (kind != Type.TypeID.FLOAT && kind != Type.TypeID.DOUBLE) {
      return value;
    }
    long bits = Double.doubleToLongBits(Values.toDouble(kind, value));
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  /** Sign and length in one byte, then the shortest two's complement, whatever the precision. */
  private static void addDecimal(ColumnVector values, long slot, ByteBuilder out) {
    BigInteger unscaled =
        values.isLong || Bytes.length(slot) == 0
            ? BigInteger.valueOf(slot)
            : new BigInteger(values.data(), Bytes.offset(slot), Bytes.length(slot));
    byte[] digits = unscaled.toByteArray();
    out.addByte(unscaled.signum() < 0 ? SIGN_BIT - digits.length : SIGN_BIT + digits.length);
    out.add(digits, 0, digits.length);
  }

  /** A zero becomes 00 FF and the end is 00 00, so that no value is the start of another. */
  private static void addTerminated(byte[] bytes, int offset, int length, ByteBuilder out) {
    byte[] into = out.reserve(2L * length + 2);
    int at = out.size;
    for (int i = offset; i < offset + length; i++) {
      into[at++] = bytes[i];
      if (bytes[i] == 0) {
        into[at++] = -1;
      }
    }
    into[at++] = 0;
    into[at++] = 0;
    out.size = at;
  }
}
